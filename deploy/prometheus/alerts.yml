---
# A restart of the watcher should neither end an alert nor begin another. So last_over_time bridges the gap, and the
# labels instance and pod are dropped.
groups:
  - name: metalpool
    rules:
      - alert: MetalpoolHardwareFault
        expr: |
          max without (instance, pod, status) (last_over_time(metalpool_node_health{status="Degraded"}[5m])) == 1
          unless max without (instance, pod) (last_over_time(metalpool_node_maintenance[5m])) == 1
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node }} has a hardware fault."
          description: "To see which part: kubectl describe node {{ $labels.node }}"

      - alert: MetalpoolChangeHeld
        expr: |
          max without (instance, pod, change, guard) (last_over_time(metalpool_node_held[5m])) == 1
          unless max without (instance, pod) (last_over_time(metalpool_node_maintenance[5m])) == 1
        labels: {severity: critical}
        annotations:
          summary: "A guard holds a change to Node {{ $labels.node }}, which may be faulty and still take pods."
          description: "A check run of metalpool.k8s.nodes says why, and how to approve it."

      - alert: MetalpoolBmcUnreadable
        expr: |
          max without (instance, pod) (last_over_time(metalpool_bmc_up[5m])) == 0
          unless ignoring (host) max without (instance, pod) (last_over_time(metalpool_node_maintenance[5m])) == 1
        for: 10m  # Longer than a BMC takes to restart.
        labels: {severity: warning}
        annotations:
          summary: "The BMC of {{ $labels.host }} cannot be read, so a fault there would go unseen."
          description: "The watcher's log has the cause."

      - alert: MetalpoolPoolAtMinimum
        expr: |
          max without (instance, pod) (last_over_time(metalpool_pool_usable_nodes[5m]))
          <= (max without (instance, pod) (last_over_time(metalpool_pool_min_nodes[5m])) > 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Pool {{ $labels.pool }} has no Node to spare: {{ $value }} usable."
          description: "The next fence there will be held. Repair or add a Node, or lower min_nodes."

      # The first part names a job whose watchers have all hung or vanished. After a day, only the second is left.
      - alert: MetalpoolWatcherDown
        expr: |
          max without (instance, pod) (last_over_time(metalpool_watch_alive[1d]))
          unless max without (instance, pod) (metalpool_watch_alive) == 1
          or absent_over_time(metalpool_watch_alive[1d])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No watcher is at work, so faults are neither fenced nor told."
          description: "It has stopped, hangs, or cannot be scraped. Read its log."

      - alert: MetalpoolWatcherCannotWrite
        expr: |
          min without (instance, pod) (
            metalpool_watch_last_round_timestamp_seconds - metalpool_watch_last_success_timestamp_seconds
          ) > 60
        for: 15m  # Another run may have the Lease for a while.
        labels: {severity: critical}
        annotations:
          summary: "The watcher runs, but cannot bring the Nodes in line."
          description: "Its log has the cause, such as the API server, its rights or the Lease."

      - alert: MetalpoolWebhookFailing
        expr: |
          max without (instance, pod) (
            increase(metalpool_webhook_lost_total[1h]) > 0
            or min_over_time(metalpool_webhook_waiting[15m]) > 0 and increase(metalpool_webhook_failures_total[5m]) > 0
          )
        labels: {severity: warning}
        annotations:
          summary: "Changes do not reach the webhook."
          description: "The watcher's log has the cause, and the changes."
