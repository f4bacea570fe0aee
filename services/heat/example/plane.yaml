apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  infrastructure: {messaging: {}}
  services:
    keystone: {}
    heat:
      image: {repository: registry.example.com/heat, digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
