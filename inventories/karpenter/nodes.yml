---
# For an EKS cluster whose Nodes Karpenter makes, in the current kubeconfig context:
# ansible-playbook -i karpenter metalpool.k8s.site
plugin: metalpool.k8s.nodes
pool_label: karpenter.sh/nodepool
keyed_groups:
  - key: k8s_node.labels['karpenter.sh/capacity-type'] | default('')
    prefix: capacity
    default_value: fixed
