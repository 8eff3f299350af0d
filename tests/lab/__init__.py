"""A real Kubernetes control plane with simulated BMCs and a stand-in kubelet, all on loopback."""
