---
# kubectl apply -k deploy/
# docs/deploy.md has the steps. Set no `namespace` here: some objects belong in kube-system and default.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml

# The image that awx/execution-environment.yml builds.
images:
  - name: metalpool
    newName: registry.example.com/metalpool
    newTag: 0.1.0

# These files appear in /etc/metalpool. Add bmc_fingerprints.txt, or the file that bmc_ca_path names.
configMapGenerator:
  - name: metalpool-inventory
    namespace: metalpool
    files:
      - inventory.yml
