---
charts: {from: registry, stackable: [26.3.0]}

vars:
  metalpool_pools:
    - name: stackable-operators
    - name: stackable-workloads
  stackable_release: 26.3.0
  stackable_chart_source: "{{ lab_charts }}"
  stackable_chart_plain_http: true
  stackable_operators: [nifi]
  stackable_operators_pool: stackable-operators
  stackable_workload_pools: [stackable-workloads]
  stackable_products:
    - apiVersion: v1
      kind: Secret
      metadata: {name: nifi-admin}
      stringData: {admin: only-for-the-lab}
    - apiVersion: authentication.stackable.tech/v1alpha1
      kind: AuthenticationClass
      metadata: {name: nifi-users}
      spec:
        provider: {static: {userCredentialsSecret: {name: nifi-admin}}}
    - apiVersion: nifi.stackable.tech/v1alpha1
      kind: NifiCluster
      metadata: {name: flows}
      spec:
        image: {productVersion: 2.6.0}
        clusterConfig:
          authentication: [{authenticationClass: nifi-users}]
          sensitiveProperties: {keySecret: nifi-key, autoGenerate: true}
        nodes:
          roleGroups:
            default: {replicas: 2}

machines:
  control1:
    node:
      labels: {node-role.kubernetes.io/control-plane: ""}
      taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]
  operators1: {vars: {node_pool: stackable-operators}}
  operators2: {vars: {node_pool: stackable-operators}}
  workloads1: {vars: {node_pool: stackable-workloads}}
  workloads2: {vars: {node_pool: stackable-workloads}}
