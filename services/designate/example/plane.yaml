apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  infrastructure: {messaging: {}}
  services:
    keystone: {}
    designate:
      image: {repository: registry.example.com/designate, digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
      nameServers: [ns1.example.com]
      powerDNS:
        - {address: 192.0.2.54, apiURL: "https://ns1.example.com:8081", apiKeySecretRef: {name: powerdns}}
      transferAddress: 192.0.2.55
