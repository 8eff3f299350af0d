---
# Ansible checks these for the first host only, and stops at its first problem. The action checks every host, takes
# the text that an AWX survey sends, and holds the defaults, so a type here is `raw` wherever text is allowed too.
argument_specs:
  main:
    short_description: Keep the labels, pools and taints of Nodes in line with their hardware
    version_added: 0.1.0
    description:
      - Reads the BMCs of the play's hosts, plans all their Nodes at once, and applies what the guards let through.
        It logs in to no host.
      - The tags C(health), C(security), C(hardware), C(custom), C(pool) and C(rules) select what to apply.
      - Variables that start with C(bmc_) or C(node_) may differ between hosts, and so may those marked per host.
        The others hold for the whole play.
      # Not among the options, since Ansible quotes the source of an option that it cannot template.
      - Three more variables hold secrets. C(bmc_password) is the BMC account's password, by default E(BMC_PASSWORD).
        C(bmc_proxy) is the URL of an HTTP or SOCKS5 proxy into a closed BMC network. C(metalpool_cluster) is a mapping
        with the connection options of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context).
      - The result is in C(nodes_result), as RV(metalpool.k8s.node_state#module:nodes) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Shows what a real run would change, hold and evict. Needs no write access.
        support: full
      diff_mode:
        description: Shows each changed label and taint, with its reason.
        support: full
    options:
      bmc_address:
        description:
          - The BMC, as a host, C(host:port), an IPv6 address or an https URL.
          - Without it, a host has no hardware facts.
        type: raw
      bmc_username:
        description: The BMC account. By default, E(BMC_USERNAME).
        type: raw
      bmc_ca_path:
        description:
          - The CA that signed the BMC's certificate, as a path on the controller. By default, the system's CAs.
        type: raw
      bmc_fingerprint:
        description: The SHA-256 fingerprint of the BMC's certificate, which pins a self-signed one.
        type: raw
      bmc_validate_certs:
        description: V(false) accepts any certificate.
        type: raw
        default: true
      bmc_via:
        description:
          - The inventory host that reads the BMC, over its own connection settings. It needs Python 3.11 and sushy.
          - It is sent the BMC's credentials and CA certificates, and nothing of the cluster.
        type: raw
      bmc_trust_file:
        description:
          - The fingerprints that the role C(metalpool.k8s.trust) has recorded. It holds for the whole play.
          - By default, C(bmc_fingerprints.txt) in or beside the first inventory, if it is there.
        type: raw
      bmc_system:
        description: Which System to read, where one BMC has several. By default, the host system.
        type: raw
      bmc_timeout:
        description: The seconds that reading one BMC may take in all.
        type: raw
        default: 60
      bmc_workers:
        description: How many BMCs are read at once. It holds for the whole play.
        type: raw
        default: 384
      node_name:
        description:
          - The exact name of the host's Node.
          - By default, C(kube_override_hostname) or the inventory name, then the short or full name, an address, or
            the system UUID.
        type: raw
      node_labels:
        description: A mapping of labels of your own. One that is dropped from it is removed.
        type: raw
      node_taints:
        description: A list of taints of your own, as C(key=value:Effect) or as mappings.
        type: raw
      node_pool:
        description: Puts the Node in this pool, whatever the pools' C(match) says.
        type: raw
      metalpool_pools:
        description:
          - A list of pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes), C(external)
            and C(selector). A Node joins the first that it matches.
        type: raw
      metalpool_rules:
        description: A list of rules, each with a C(name), a C(match), and C(labels) or C(taints). Every match applies.
        type: raw
      metalpool_pool_label:
        description: The key of the label that names a Node's pool.
        type: str
        default: nodepool
      nodes_state:
        description: Per host. V(absent) removes everything that the collection owns on the Node.
        type: raw
        default: present
      nodes_health_components:
        description: Per host. The list of components that count towards health. By default, all eight.
        type: raw
      nodes_security_baseline:
        description: Per host. A mapping of BIOS settings to their wanted values, which replaces the default baseline.
        type: raw
      nodes_verify_uuid:
        description:
          - Per host. V(false) accepts a BMC whose system UUID differs from the Node's, or equals another BMC's.
        type: raw
        default: true
      nodes_health_label:
        description: The key of the health label.
        type: str
        default: health
      nodes_security_label:
        description: The key of the security label.
        type: str
        default: security
      nodes_owner:
        description: Who manages these Nodes. A Node with another owner is skipped, with a warning.
        type: str
        default: default
      nodes_on_unreadable:
        description: V(fail) or V(warn), for a BMC that cannot be read. Either way the other Nodes are applied first.
        type: str
        default: fail
      nodes_stale_after:
        description: How long a status may be unknown before its label becomes V(Unknown), in seconds or as in V(24h).
        type: str
        default: 24h
      nodes_fail_on_degraded:
        description:
          - V(true) fails the run, after applying, when a Node's health or security has newly become V(Degraded).
        type: raw
        default: false
      nodes_max_disruption:
        description: How many of the cluster's managed Nodes may be disrupted within 24 hours, as a count or a share.
        type: str
        default: 25%
      nodes_recover_after:
        description: How long readings must be clean before a rule's fence is released. V(0) releases it at once.
        type: str
        default: 30m
      nodes_approve:
        description: The Nodes whose held changes to let through, as a list or separated by commas, or V(all).
        type: raw
      nodes_drain:
        description: V(true) lets a change that is held only for its running pods go ahead, by evicting them first.
        type: raw
        default: false
      nodes_drain_timeout:
        description: How long the drain of one Node may take.
        type: str
        default: 10m
      nodes_workers:
        description: How many Nodes are written at once.
        type: raw
        default: 8
      nodes_apply_digest:
        description:
          - The digest of an approved check run. If the plan has changed since, nothing is written.
          - Every run publishes C(nodes_plan_digest) and C(nodes_plan_summary) through C(set_stats).
        type: str
      metalpool_cluster_id:
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
        type: str
      metalpool_lease_namespace:
        description: The namespace of the Lease C(metalpool), through which runs that write take turns.
        type: str
        default: kube-system
      metalpool_lease_wait:
        description: How long to wait for another run to release the Lease.
        type: str
        default: 15m
