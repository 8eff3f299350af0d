---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flinkdeployments.flink.apache.org
spec:
  group: flink.apache.org
  names: {kind: FlinkDeployment, plural: flinkdeployments}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                image: {type: string}
                flinkVersion: {type: string, enum: [v1_20, v2_0]}
                serviceAccount: {type: string}
                podTemplate: {type: object, x-kubernetes-preserve-unknown-fields: true}
                job: {type: object, x-kubernetes-preserve-unknown-fields: true}
                jobManager: {type: object, x-kubernetes-preserve-unknown-fields: true}
                taskManager: {type: object, x-kubernetes-preserve-unknown-fields: true}
                flinkConfiguration: {type: object, additionalProperties: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: flinksessionjobs.flink.apache.org
spec:
  group: flink.apache.org
  names: {kind: FlinkSessionJob, plural: flinksessionjobs}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                deploymentName: {type: string}
                job: {type: object, x-kubernetes-preserve-unknown-fields: true}
                flinkConfiguration: {type: object, additionalProperties: {type: string}}
