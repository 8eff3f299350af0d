---
argument_specs:
  main:
    short_description: Report on the hardware, Nodes and pools of a fleet
    version_added: 0.1.0
    description:
      - Shows the health, security findings and firmware of the play's hosts, their pools, and the changes that the
        role C(metalpool.k8s.nodes) would make. It takes that role's variables too.
      - It only reads the BMCs and the cluster, and logs in to no host. What it finds never fails the play.
      - Files are written on the controller. A relative path starts where Ansible was started.
      - The result is in C(report_result), as M(metalpool.k8s.report) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Shows the same report, and writes no file.
        support: full
    # `make docs` writes the rest, from the declarations in plugins/.
    notes:
      - C(bmc_proxy) can hold a secret, and so is not among the options. The URL of an C(http), C(socks5)
        or C(socks5h) proxy, with credentials if it needs them. With C(socks5h) and C(http) the proxy
        resolves names. Proxy variables in the environment are ignored. It may differ between hosts.
      - C(bmc_password) can hold a secret, and so is not among the options. The BMC's password, in
        quotes if YAML would take it for a number or a boolean. By default, E(BMC_PASSWORD). It may
        differ between hosts.
      - C(metalpool_cluster) can hold a secret, and so is not among the options. The connection options
        of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.
    options:
      report_json:
        description: A JSON file to write, with everything that the report knows.
        type: path
      report_csv:
        description: A CSV file to write, with one row for each host.
        type: path
      report_html:
        description: An HTML page to write. It needs no other file, and makes no request.
        type: path
      report_rows:
        description: How many machines the terminal shows, the most urgent first, or V(all). Files
          hold all.
        type: str
        default: 40
      bmc_address:
        description: The BMC, as C(host), C(host:port), an IPv6 address or an https URL. It may differ
          between hosts.
        type: str
      bmc_fingerprint:
        description: The SHA-256 fingerprint of the BMC's certificate, with or without colons. Only
          that certificate is then accepted, whatever else is set. The error for an untrusted certificate
          shows its fingerprint. It may differ between hosts.
        type: str
      bmc_timeout:
        description: The most seconds to spend on one BMC, logging out included. It may differ between
          hosts. A number.
        type: raw
        default: 60.0
      bmc_via:
        description: The inventory host that reads the BMC, over its own connection settings. It needs
          Python 3.11 and sushy. It is sent the BMC's credentials and CA certificates, and nothing
          of the cluster. It may differ between hosts.
        type: str
      bmc_username:
        description: The BMC account, which only needs to log in. By default, E(BMC_USERNAME). It
          may differ between hosts.
        type: str
      bmc_ca_path:
        description: A PEM file, or a hashed directory, with the CAs to trust in place of the system's.
          It may differ between hosts.
        type: path
      bmc_validate_certs:
        description: If V(false), the password goes to whoever answers. Prefer a fingerprint. It may
          differ between hosts. True or false.
        type: raw
        default: true
      bmc_system:
        description: The Id of the System to read, where a BMC has several. It may differ between
          hosts.
        type: str
      bmc_trust_file:
        description: The fingerprints that the role C(metalpool.k8s.trust) records. By default, C(bmc_fingerprints.txt)
          in or beside the first inventory.
        type: path
      bmc_workers:
        description: How many BMCs are read at once. A whole number.
        type: raw
        default: 384
      metalpool_pool_label:
        description: The key of the label that names a Node's pool.
        type: str
        default: nodepool
      metalpool_pools:
        description: Pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes),
          C(external) and C(selector). A Node joins the first that it matches.
        type: list
      metalpool_rules:
        description: Rules, each with a C(name), a C(match), and C(labels) or C(taints). Every rule
          that matches applies.
        type: list
      metalpool_cluster_id:
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
        type: str
      metalpool_lease_namespace:
        description: The namespace of the Lease C(metalpool), through which runs that write take turns.
          All must use the same.
        type: str
        default: kube-system
      metalpool_lease_wait:
        description: How long to wait for another run to release the Lease. In seconds, or as a time
          such as V(10m).
        type: str
        default: 15m
      node_name:
        description: The exact name of the host's Node. By default, C(kube_override_hostname) or the
          inventory name, then the short or full name, an address, or the system UUID. It may differ
          between hosts.
        type: str
      node_pool:
        description: Puts the Node in this pool, whatever C(match) says. It may differ between hosts.
        type: str
      node_labels:
        description: Labels of your own. One that is dropped from here is removed. It may differ between
          hosts. A mapping.
        type: raw
      node_taints:
        description: Taints of your own, each as C(key=value:Effect) or as a mapping. It may differ
          between hosts.
        type: list
      node_sitter_startup_taint:
        description: The key of the taint with which the cloud creates each Node, and which node-sitter
          lifts.
        type: str
      nodes_health_components:
        description: The components that decide C(health.status). It may differ between hosts. Some
          of V(bios), V(fans), V(temperatures), V(battery), V(processors), V(memory), V(network),
          V(storage). By default, C(bios, fans, temperatures, battery, processors, memory, network,
          storage).
        type: list
      nodes_security_baseline:
        description: BIOS settings and their wanted values, which decide C(security.status). It replaces
          the default whole. C(SecureBootStatus) and C(ProcAes) are also understood on servers that
          name them otherwise. It may differ between hosts. A mapping.
        type: raw
        default:
          SecureBootStatus: Enabled
          AssetTagProtection: Locked
          UefiShellScriptVerification: Enabled
          UefiShellStartup: Disabled
          ProcAes: Enabled
      nodes_state:
        description: V(absent) removes everything that the collection owns on the Node. It may differ
          between hosts. One of V(present), V(absent).
        type: str
        default: present
      nodes_verify_uuid:
        description: V(false) accepts a BMC whose UUID is not the Node's, or is another's too. It
          may differ between hosts. True or false.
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
        description: Who manages these Nodes. Another owner's are skipped, with a warning.
        type: str
        default: default
      nodes_stale_after:
        description: How long a status may be unknown before its label says so. In seconds, or as
          a time such as V(10m).
        type: str
        default: 24h
      nodes_recover_after:
        description: How long readings must be clean before a rule's fence is released. In seconds,
          or as a time such as V(10m).
        type: str
        default: 30m
      nodes_max_disruption:
        description: 'How many managed Nodes may be disrupted within 24 hours: a count or a share.'
        type: str
        default: 25%
      nodes_approve:
        description: The Nodes whose held changes to let through, or V(all).
        type: list
      nodes_drain:
        description: Lets a change that is held only for its running pods go ahead, by evicting them.
          True or false.
        type: raw
        default: false
      nodes_drain_delete_emptydir:
        description: V(false) holds a change whose drain would lose emptyDir data. True or false.
        type: raw
        default: true
      nodes_drain_timeout:
        description: How long one Node's drain may take. In seconds, or as a time such as V(10m).
        type: str
        default: 10m
      nodes_workers:
        description: How many Nodes are written at once. A whole number.
        type: raw
        default: 8
      nodes_on_unreadable:
        description: What an unreadable BMC leads to, once all else is applied. One of V(fail), V(warn).
        type: str
        default: fail
      nodes_fail_on_degraded:
        description: Fails the run, after applying, if a status has newly become V(Degraded). True
          or false.
        type: raw
        default: false
