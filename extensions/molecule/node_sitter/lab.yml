---
charts: {from: registry}

vars:
  metalpool_pools:
    - name: preemptible
      external: true
      selector: {yandex.cloud/preemptible: "true"}
  node_sitter_pool: preemptible
  node_sitter_startup_taint: node-sitter
  node_sitter_kubelet_flags: ["--system-reserved=cpu=500m,memory=1Gi"]
  node_sitter_chart_source: "{{ lab_charts }}"
  node_sitter_chart_plain_http: true

machines:
  spot1: &preemptible
    node: {labels: {yandex.cloud/preemptible: "true"}, taints: ["node-sitter=1:NoSchedule"]}
  spot2: *preemptible
  steady1:
