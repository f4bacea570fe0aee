"""Stand-in for the kubelet: it runs each container as a plain process. README.md says what it leaves out."""
