---
# A site with every part.
charts: {from: folder, stackable: [25.11.0, 26.3.0]}

vars:
  metalpool_wait_timeout: 120
  metalpool_pools:
    - name: services
    - name: data
      taints: ["dedicated=data:NoSchedule"]
    - name: preemptible
      external: true
      selector: {yandex.cloud/preemptible: "true"}
  control_plane_workloads: forbid
  node_sitter_pool: preemptible
  node_sitter_chart_source: "{{ lab_charts }}"
  stackable_release: 25.11.0
  stackable_chart_source: "{{ lab_charts }}"
  stackable_operators: [nifi]
  stackable_operators_pool: services
  stackable_workload_pools: [data]
  stackable_products_namespace: products
  stackable_products:
    - apiVersion: v1
      kind: Secret
      metadata: {name: nifi-admin}
      stringData: {admin: only-for-the-lab}
    - apiVersion: nifi.stackable.tech/v1alpha1
      kind: NifiCluster
      metadata: {name: flows}
      spec:
        image: {productVersion: 2.6.0}
        clusterConfig:
          sensitiveProperties: {keySecret: nifi-key, autoGenerate: true}
        nodes:
          roleGroups:
            default: {replicas: 1}
  flink_operator_version: 1.15.0
  flink_chart_source: "{{ lab_charts }}"
  flink_operator_pool: services
  flink_jobmanager_pools: [services]
  flink_taskmanager_pools: [data]
  flink_deployments:
    - apiVersion: flink.apache.org/v1beta1
      kind: FlinkDeployment
      metadata: {name: orders}
      spec:
        flinkVersion: v1_20
        jobManager: {resource: {memory: 2g}}
        taskManager: {resource: {memory: 4g}}
        job: {jarURI: "local:///opt/flink/usrlib/orders.jar", parallelism: 1, upgradeMode: stateless}

machines:
  control1:
    node: {labels: {node-role.kubernetes.io/control-plane: ""}}
  services1: {vars: {node_pool: services}}
  data1: {vars: {node_pool: data}}
  spot1:
    node: {labels: {yandex.cloud/preemptible: "true"}}
