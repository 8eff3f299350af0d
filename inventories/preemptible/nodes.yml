---
# For a Yandex Cloud cluster with a preemptible node group, in the current kubeconfig context:
# ansible-playbook -i preemptible metalpool.k8s.site
plugin: metalpool.k8s.nodes
# Only for the group pool_preemptible: an inventory plugin cannot see group_vars.
pools:
  - name: preemptible
    external: true
    selector: {yandex.cloud/preemptible: "true"}
