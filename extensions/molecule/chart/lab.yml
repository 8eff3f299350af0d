---
charts: {from: registry}

vars:
  metalpool_pools:
    - name: services
    - name: gpu
      taints: ["nvidia.com/gpu=present:NoSchedule"]
  chart_name: web
  chart_source: "{{ lab_charts }}"
  chart_plain_http: true
  chart_version: 1.0.0
  chart_pools: [services]
  chart_values: {agent: {enabled: true}}
  chart_placement:
    - {path: agent, pools: [services, gpu], workloads: [DaemonSet/*]}

machines:
  services1:
    node: {labels: {nodepool: services}}
  gpu1:
    node: {labels: {nodepool: gpu}, taints: ["nvidia.com/gpu=present:NoSchedule"]}
  other1:
