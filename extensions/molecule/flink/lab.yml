---
charts: {from: repository}

vars:
  metalpool_pools:
    - name: services
    - name: compute
      taints: ["dedicated=compute:NoSchedule"]
  flink_operator_version: 1.15.0
  flink_chart_source: "{{ lab_charts }}"
  flink_operator_pool: services
  flink_jobmanager_pools: [services]
  flink_taskmanager_pools: [compute]
  flink_operator_configuration:
    kubernetes.operator.reconcile.interval: 30 s
  flink_limits:
    kubernetes.operator.deployment.readiness.timeout: {max: 10 min}
  flink_deployments:
    - apiVersion: flink.apache.org/v1beta1
      kind: FlinkDeployment
      metadata: {name: orders}
      spec:
        flinkVersion: v1_20
        flinkConfiguration:
          kubernetes.operator.deployment.readiness.timeout: 8 min
        jobManager: {resource: {memory: 2g}}
        taskManager: {resource: {memory: 4g}}
        job: {jarURI: "local:///opt/flink/usrlib/orders.jar", parallelism: 2}

machines:
  services1:
    node: {labels: {nodepool: services}}
  compute1:
    node: {labels: {nodepool: compute}, taints: ["dedicated=compute:NoSchedule"]}
  other1:
