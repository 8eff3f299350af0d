---
argument_specs:
  main:
    short_description: Record the certificate fingerprints of BMCs, for later runs to check
    version_added: 0.1.0
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Shows what would be recorded, and fails for a changed certificate all the same.
        support: full
      diff_mode:
        description: Shows the change to the file.
        support: full
    description:
      - Makes a TLS handshake with the BMC of each host of the play, and records its fingerprint in one file. From then
        on, the roles that read that BMC accept only that certificate.
      - It sends no credential and needs no cluster. The entries of other hosts stay as they are.
      - The result is in C(trust_result), as M(metalpool.k8s.trust) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(bmc_proxy) - The URL of an C(http), C(socks5) or C(socks5h) proxy, with credentials if it
        needs them. With C(socks5h) and C(http) the proxy resolves names. Proxy variables in the environment
        are ignored. It may differ between hosts.
    options:
      trust_accept:
        type: list
        elements: str
        description: The hosts whose changed certificate to record.
      bmc_trust_file:
        type: path
        description: The fingerprints that the role C(metalpool.k8s.trust) records. By default, C(bmc_fingerprints.txt)
          in or beside the first inventory, if it is there.
      bmc_workers:
        type: int
        default: 384
        description: How many BMCs are read at once.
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
