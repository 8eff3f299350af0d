---
argument_specs:
  start:
    short_description: Check, cordon and drain the Nodes of the play's hosts, and light their locator LEDs
    description: It takes the variables that are listed for C(main).
  end:
    short_description: Power the servers on if need be, prove that they are back, and uncordon their Nodes
    description: It takes the variables that are listed for C(main).
  main:
    short_description: Take a server out for maintenance, and bring it back
    version_added: 0.2.0
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Shows the pods that would move and every refusal, and touches nothing.
        support: full
      diff_mode:
        description: The table shows the changes.
        support: none
    description:
      - Import it with C(tasks_from) set to C(start), and later to C(end), with your own tasks between them, in a play
        with C(serial). The playbooks C(maintenance_start), C(maintenance_end), C(reboot) and C(harden) take the same
        variables.
      - C(end) brings the Node's labels up to date, so it reads the variables of the role C(metalpool.k8s.nodes) too.
      - The result is in C(maintenance_result), as M(metalpool.k8s.maintenance) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(bmc_proxy) - The URL of an C(http), C(socks5) or C(socks5h) proxy, with credentials if it
        needs them. With C(socks5h) and C(http) the proxy resolves names. Proxy variables in the environment
        are ignored. It may differ between hosts.
      - C(bmc_password) - The BMC's password, in quotes if YAML would take it for a number or a boolean.
        By default, E(BMC_PASSWORD). It may differ between hosts.
      - C(bmc_admin_password) - That account's password. By default, E(BMC_ADMIN_PASSWORD). It may differ
        between hosts.
      - C(metalpool_cluster) - The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig)
        and C(context). Helm gets them too.
    options:
      maintenance_reason:
        type: str
        description: Why the server is out. The Node records it. It may differ between hosts.
      maintenance_power_off:
        type: bool
        default: false
        description: Has C(start) shut the server down through its BMC, once it is drained. It may
          differ between hosts.
      maintenance_force_off:
        type: bool
        default: false
        description: Cuts the power of a server that has not shut down after 5 minutes, or after C(maintenance_timeout)
          if that is less. It may differ between hosts.
      maintenance_delete_emptydir:
        type: bool
        default: false
        description: Lets the drain evict pods that lose emptyDir data by it. It may differ between
          hosts.
      maintenance_approve:
        type: list
        elements: str
        description: The Nodes to take out although the guards refuse. It overrides no PodDisruptionBudget.
          It may differ between hosts.
      maintenance_accept:
        type: list
        elements: str
        description: The Nodes to take back once they have booted and are Ready, whatever their hardware,
          BIOS settings, DaemonSet pods, static pods and CSI drivers. It may differ between hosts.
      maintenance_rebooted:
        type: bool
        default: false
        description: Tells C(end) that tasks of your own have rebooted the server, so that it waits
          for a new C(bootID). It may differ between hosts.
      maintenance_timeout:
        type: str
        default: 20m
        description: 'How long each wait may take: the drain, the shutdown, the return, and an absence
          of the API server. It may differ between hosts.'
      maintenance_settle:
        type: str
        default: 60s
        description: How long a Node must stay Ready, with its DaemonSet pods, static pods and CSI
          drivers, to count as back. In seconds, or as a time such as V(10m). It may differ between
          hosts.
      maintenance_max_nodes:
        type: int
        default: 1
        description: How many Nodes may be out in the cluster at once. A roll takes one at a time
          in any case.
      bmc_address:
        type: str
        description: The BMC, as C(host), C(host:port), an IPv6 address or an https URL. It may differ
          between hosts.
      bmc_fingerprint:
        type: str
        description: The SHA-256 fingerprint of the BMC's certificate, with or without colons. Only
          that certificate is then accepted, whatever else is set. The error for an untrusted certificate
          shows its fingerprint. It may differ between hosts.
      bmc_timeout:
        type: str
        default: 60
        description: The most time to spend on one BMC, in seconds or as in V(2m). It may differ between
          hosts.
      bmc_via:
        type: str
        description: The inventory host that reads the BMC, over its own connection settings. It needs
          Python 3.11 and sushy. It is sent the BMC's credentials and CA certificates, and nothing
          of the cluster. It may differ between hosts.
      bmc_username:
        type: str
        description: The BMC account, which only needs to log in. By default, E(BMC_USERNAME). It
          may differ between hosts.
      bmc_ca_path:
        type: path
        description: A PEM file, or a hashed directory, with the CAs to trust in place of the system's.
          The roles read it on the controller. It may differ between hosts.
      bmc_validate_certs:
        type: bool
        default: true
        description: If V(false), the password goes to whoever answers. Prefer a fingerprint. It may
          differ between hosts.
      bmc_system:
        type: str
        description: The Id of the System to read, where a BMC has several. By default, the host system.
          It may differ between hosts.
      bmc_trust_file:
        type: path
        description: The fingerprints that the role C(metalpool.k8s.trust) records. By default, C(bmc_fingerprints.txt)
          in or beside the first inventory, if it is there.
      bmc_workers:
        type: int
        default: 384
        description: How many BMCs are read at once.
      bmc_admin_username:
        type: str
        description: The BMC account for power, the locator LED and the BIOS. By default, E(BMC_ADMIN_USERNAME),
          or else the account that reads. It may differ between hosts.
      metalpool_pool_label:
        type: str
        default: nodepool
        description: The key of the label that names a Node's pool.
      metalpool_pools:
        type: list
        elements: dict
        description: Pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes),
          C(external) and C(selector). A Node joins the first that it matches.
      metalpool_rules:
        type: list
        elements: dict
        description: Rules, each with a C(name), a C(match), and C(labels) or C(taints). Every rule
          that matches applies.
      metalpool_cluster_id:
        type: str
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
      metalpool_lease_namespace:
        type: str
        default: kube-system
        description: The namespace of the Lease C(metalpool), through which runs that write take turns.
          All must use the same.
      metalpool_lease_wait:
        type: str
        default: 15m
        description: How long to wait for another run to release the Lease. In seconds, or as a time
          such as V(10m).
      node_name:
        type: str
        description: The exact name of the host's Node. By default, C(kube_override_hostname) or the
          inventory name, then the short or full name, an address, or the system UUID. It may differ
          between hosts.
      node_pool:
        type: str
        description: Puts the Node in this pool, whatever C(match) says. It may differ between hosts.
      node_labels:
        type: dict
        description: Labels of your own. One that is dropped from here is removed. It may differ between
          hosts.
      node_taints:
        type: list
        elements: raw
        description: Taints of your own, each as C(key=value:Effect) or as a mapping. It may differ
          between hosts.
      node_sitter_startup_taint:
        type: str
        description: The key of the taint with which the cloud creates each Node, and which node-sitter
          lifts.
      nodes_health_components:
        type: list
        elements: str
        choices:
          - bios
          - fans
          - temperatures
          - battery
          - processors
          - memory
          - network
          - storage
          - power
          - system
        default:
          - bios
          - fans
          - temperatures
          - battery
          - processors
          - memory
          - network
          - storage
          - power
          - system
        description: The components that decide C(health.status). It may differ between hosts.
      nodes_spare_ports:
        type: list
        elements: str
        description: The network ports that are meant to have no cable, each as a name, a MAC address
          or a pattern such as V(port 2 of *). They do not count for C(network). It may differ between
          hosts.
      nodes_security_baseline:
        type: dict
        default:
          SecureBootStatus: Enabled
          AssetTagProtection: Locked
          UefiShellScriptVerification: Enabled
          UefiShellStartup: Disabled
          ProcAes: Enabled
        description: BIOS settings and their wanted values, which decide C(security.status). It replaces
          the default whole. C(SecureBootStatus) and C(ProcAes) are also understood on servers that
          name them otherwise. It may differ between hosts.
      nodes_state:
        type: str
        choices:
          - present
          - restored
          - absent
        default: present
        description: V(restored) leaves the Node as the collection found it. V(absent) removes adopted
          keys too. It may differ between hosts.
      nodes_verify_uuid:
        type: bool
        default: true
        description: V(false) accepts a BMC whose UUID is not the Node's, or is another's too. It
          may differ between hosts.
      nodes_health_label:
        type: str
        default: health
        description: The key of the health label.
      nodes_security_label:
        type: str
        default: security
        description: The key of the security label.
      nodes_owner:
        type: str
        default: default
        description: Who manages these Nodes. Another owner's are skipped, with a warning.
      nodes_stale_after:
        type: str
        default: 24h
        description: How long a status may be unknown before its label says so. In seconds, or as
          a time such as V(10m).
      nodes_recover_after:
        type: str
        default: 30m
        description: How long readings must be clean before a rule's fence is released. V(0) releases
          it at once. In seconds, or as a time such as V(10m).
      nodes_max_disruption:
        type: str
        default: 25%
        description: 'How many managed Nodes may be disrupted within 24 hours: a count or a share.'
      nodes_approve:
        type: list
        elements: str
        description: The Nodes whose held changes to let through, or V(all).
      nodes_drain:
        type: bool
        default: false
        description: Lets a change that is held only for its running pods go ahead, by evicting them.
      nodes_drain_delete_emptydir:
        type: bool
        default: true
        description: V(false) holds a change whose drain would lose emptyDir data.
      nodes_drain_timeout:
        type: str
        default: 10m
        description: How long one Node's drain may take. In seconds, or as a time such as V(10m).
      nodes_conditions:
        type: bool
        default: true
        description: Keeps the Node condition C(HardwareDegraded), and writes Events. V(false) removes
          that condition.
      nodes_workers:
        type: int
        default: 8
        description: How many Nodes are written at once.
      nodes_on_unreadable:
        type: str
        choices:
          - fail
          - warn
        default: fail
        description: What an unreadable BMC leads to, once all else is applied.
      nodes_fail_on_degraded:
        type: bool
        default: false
        description: Fails the run, after applying, if a status has newly become V(Degraded).
