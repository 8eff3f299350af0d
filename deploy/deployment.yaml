---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: metalpool-watch
  namespace: metalpool
  labels: {app.kubernetes.io/name: metalpool-watch}
spec:
  replicas: 1
  # A watcher with the old inventory must not run beside one with the new.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: metalpool-watch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: metalpool-watch}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      serviceAccountName: metalpool-watch
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true  # The image's user is 1000, and any other will do.
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        # It is the one that lifts this taint, so it must run where all Nodes still have it.
        - {key: metalpool.k8s/unplaced, operator: Exists}
        # When its own server dies, it moves after 30 seconds instead of 5 minutes.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      containers:
        - name: watch
          image: metalpool
          # In place of the image's entrypoint, which wants to write to /etc/passwd.
          command: [dumb-init, --single-child, --]
          args:
            - ansible-playbook
            - --inventory=/etc/metalpool/inventory.yml
            - --extra-vars=watch_metrics_address=:9464
            - metalpool.k8s.watch
          env:
            - {name: HOME, value: /tmp}
            - {name: LC_ALL, value: C.UTF-8}
            - {name: PYTHONUNBUFFERED, value: "1"}
            # Or Ansible would only warn of a broken inventory, and end with success.
            - {name: ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED, value: "true"}
          envFrom:
            # BMC_USERNAME, BMC_PASSWORD and, if you like, WATCH_WEBHOOK.
            - secretRef: {name: metalpool-watch}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: inventory, mountPath: /etc/metalpool, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: inventory
          configMap: {name: metalpool-inventory}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
