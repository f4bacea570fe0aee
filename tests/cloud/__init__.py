"""The whole cloud on one node without a kubelet. docs/testing.md describes the scenarios."""
