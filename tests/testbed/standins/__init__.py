"""Stand-ins for the operators that the test bed cannot run. They do the same work, on real servers."""
