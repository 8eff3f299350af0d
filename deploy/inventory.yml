---
# Put the inventory here that you run `nodes` with, and keep the line for watch_webhook.
all:
  vars:
    watch_webhook: "{{ lookup('ansible.builtin.env', 'WATCH_WEBHOOK') }}"
    metalpool_rules:
      - name: fence-bad-storage
        match: {hardware.health.components.storage: Critical}
        taints: ["hardware.metalpool/storage=critical:NoSchedule"]
  hosts:
    worker1.example.com: {bmc_address: ilo1.example.com}
