---
# promtool test rules alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a fault alerts at once, lasts through a restart, and is excused in maintenance
    interval: 1m
    input_series:
      - {series: 'metalpool_node_health{instance="a",node="n1",status="Degraded"}', values: 0 1 1 stale}
      - {series: 'metalpool_node_health{instance="b",node="n1",status="Degraded"}', values: _x5 1 1 1 1 0}
      - {series: 'metalpool_node_health{instance="a",node="n2",status="OK"}', values: 1+0x10}
      - {series: 'metalpool_node_health{instance="a",node="n3",status="Degraded"}', values: 1+0x10}
      - {series: 'metalpool_node_maintenance{instance="a",node="n1"}', values: 0+0x10}
      - {series: 'metalpool_node_maintenance{instance="a",node="n3"}', values: 1+0x10}
    alert_rule_test:
      - {alertname: MetalpoolHardwareFault, eval_time: 0m}
      - alertname: MetalpoolHardwareFault
        eval_time: 1m
        exp_alerts: &fault
          - exp_labels: {node: n1, severity: warning}
            exp_annotations:
              summary: Node n1 has a hardware fault.
              description: "To see which part: kubectl describe node n1"
      - {alertname: MetalpoolHardwareFault, eval_time: 4m, exp_alerts: *fault}
      - {alertname: MetalpoolHardwareFault, eval_time: 6m, exp_alerts: *fault}
      - {alertname: MetalpoolHardwareFault, eval_time: 9m}

  - name: all that is held on a Node is one alert, unless it has been taken out
    interval: 1m
    input_series:
      - {series: 'metalpool_node_held{node="n1",change="status",guard="budget"}', values: _ 1 1 stale}
      - {series: 'metalpool_node_held{node="n1",change="fence",guard="pool size"}', values: _ 1 1 stale}
      - {series: 'metalpool_node_held{node="n2",change="fence",guard="budget"}', values: 1+0x8}
      - {series: 'metalpool_node_maintenance{node="n2"}', values: 1+0x8}
    alert_rule_test:
      - {alertname: MetalpoolChangeHeld, eval_time: 0m}
      - alertname: MetalpoolChangeHeld
        eval_time: 1m
        exp_alerts:
          - exp_labels: {node: n1, severity: critical}
            exp_annotations:
              summary: A guard holds a change to Node n1, which may be faulty and still take pods.
              description: A check run of metalpool.k8s.nodes says why, and how to approve it.
      - {alertname: MetalpoolChangeHeld, eval_time: 8m}

  - name: a BMC alerts when it stays unreadable, but not for a restart or in maintenance
    interval: 1m
    input_series:
      - {series: 'metalpool_bmc_up{host="h1",node="n1"}', values: 0+0x12}
      - {series: 'metalpool_bmc_up{host="h2",node="n2"}', values: 0+0x4 1+0x8}
      - {series: 'metalpool_bmc_up{host="h3",node="n3"}', values: 0+0x12}
      - {series: 'metalpool_node_maintenance{node="n3"}', values: 1+0x12}
    alert_rule_test:
      - {alertname: MetalpoolBmcUnreadable, eval_time: 4m}
      - alertname: MetalpoolBmcUnreadable
        eval_time: 11m
        exp_alerts:
          - exp_labels: {host: h1, node: n1, severity: warning}
            exp_annotations:
              summary: The BMC of h1 cannot be read, so a fault there would go unseen.
              description: The watcher's log has the cause.

  - name: a pool alerts at its minimum, unless that is 0
    interval: 1m
    input_series:
      - {series: 'metalpool_pool_usable_nodes{pool="data"}', values: 3+0x19 2+0x20}
      - {series: 'metalpool_pool_min_nodes{pool="data"}', values: 2+0x40}
      - {series: 'metalpool_pool_usable_nodes{pool="spare"}', values: 0+0x40}
      - {series: 'metalpool_pool_min_nodes{pool="spare"}', values: 0+0x40}
    alert_rule_test:
      - {alertname: MetalpoolPoolAtMinimum, eval_time: 19m}
      - alertname: MetalpoolPoolAtMinimum
        eval_time: 36m
        exp_alerts:
          - exp_labels: {pool: data, severity: warning}
            exp_annotations:
              summary: "Pool data has no Node to spare: 2 usable."
              description: The next fence there will be held. Repair or add a Node, or lower min_nodes.

  - name: a watcher that hangs or vanishes alerts, and one that was replaced does not
    interval: 1m
    input_series:
      - {series: 'metalpool_watch_alive{job="hung"}', values: 1 1 0+0x10}
      - {series: 'metalpool_watch_alive{job="vanished"}', values: 1 1 stale}
      - {series: 'metalpool_watch_alive{job="replaced",instance="a",pod="a"}', values: 1 1 stale}
      - {series: 'metalpool_watch_alive{job="replaced",instance="b",pod="b"}', values: _x4 1+0x10}
    alert_rule_test:
      - {alertname: MetalpoolWatcherDown, eval_time: 6m}
      - alertname: MetalpoolWatcherDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: hung, severity: critical}
            exp_annotations: &down
              summary: No watcher is at work, so faults are neither fenced nor told.
              description: It has stopped, hangs, or cannot be scraped. Read its log.
          - {exp_labels: {job: vanished, severity: critical}, exp_annotations: *down}

  - name: a watcher that was never scraped alerts
    interval: 1m
    alert_rule_test:
      - alertname: MetalpoolWatcherDown
        eval_time: 6m
        exp_alerts:
          - {exp_labels: {severity: critical}, exp_annotations: *down}

  - name: rounds that leave work undone alert, and a long first reading does not
    interval: 1m
    input_series:
      - {series: 'metalpool_watch_last_round_timestamp_seconds{job="stuck"}', values: 1000+60x20}
      - {series: 'metalpool_watch_last_success_timestamp_seconds{job="stuck"}', values: 1000+0x20}
      - {series: 'metalpool_watch_last_round_timestamp_seconds{job="sound"}', values: 1000+60x20}
      - {series: 'metalpool_watch_last_success_timestamp_seconds{job="sound"}', values: 990+60x20}
      - {series: 'metalpool_watch_last_round_timestamp_seconds{job="starting"}', values: 0+0x20}
      - {series: 'metalpool_watch_last_success_timestamp_seconds{job="starting"}', values: 0+0x20}
    alert_rule_test:
      - {alertname: MetalpoolWatcherCannotWrite, eval_time: 15m}
      - alertname: MetalpoolWatcherCannotWrite
        eval_time: 18m
        exp_alerts:
          - exp_labels: {job: stuck, severity: critical}
            exp_annotations:
              summary: The watcher runs, but cannot bring the Nodes in line.
              description: Its log has the cause, such as the API server, its rights or the Lease.

  - name: a webhook alerts when it loses a change or stays away, but not for a retry
    interval: 1m
    input_series:
      - {series: 'metalpool_webhook_lost_total{job="refusing"}', values: 0+0x9 1+0x20}
      - {series: 'metalpool_webhook_waiting{job="away"}', values: 0 0 3+0x30}
      - {series: 'metalpool_webhook_failures_total{job="away"}', values: 0+1x30}
      - {series: 'metalpool_webhook_waiting{job="retried"}', values: 0+0x17 1 1 1}
      - {series: 'metalpool_webhook_failures_total{job="retried"}', values: 0+0x17 1 2 3}
    alert_rule_test:
      - {alertname: MetalpoolWebhookFailing, eval_time: 9m}
      - alertname: MetalpoolWebhookFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: refusing, severity: warning}
            exp_annotations: &failing
              summary: Changes do not reach the webhook.
              description: The watcher's log has the cause, and the changes.
          - {exp_labels: {job: away, severity: warning}, exp_annotations: *failing}
