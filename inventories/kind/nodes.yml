---
# For a KinD cluster with one control-plane node and four workers, in the current kubeconfig context:
# ansible-playbook -i kind metalpool.k8s.site
plugin: metalpool.k8s.nodes
