---
argument_specs:
  main:
    short_description: Record the certificate fingerprints of BMCs, for later runs to check
    version_added: 0.1.0
    description:
      - Makes a TLS handshake with the BMC of each host of the play, and records its fingerprint in one file. From then
        on, the roles that read that BMC accept only that certificate.
      - It sends no credential and needs no cluster. The entries of other hosts stay as they are.
      - The result is in C(trust_result), as M(metalpool.k8s.trust) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Shows what would be recorded, and fails for a changed certificate all the same.
        support: full
      diff_mode:
        description: Shows the change to the file.
        support: full
    # `make docs` writes the rest, from the declarations in plugins/.
    notes:
      - C(bmc_proxy) can hold a secret, and so is not among the options. The URL of an C(http), C(socks5)
        or C(socks5h) proxy, with credentials if it needs them. With C(socks5h) and C(http) the proxy
        resolves names. Proxy variables in the environment are ignored. It may differ between hosts.
    options:
      trust_accept:
        description: The hosts whose changed certificate to record.
        type: list
      bmc_trust_file:
        description: The fingerprints that the role C(metalpool.k8s.trust) records. By default, C(bmc_fingerprints.txt)
          in or beside the first inventory.
        type: path
      bmc_workers:
        description: How many BMCs are read at once. A whole number.
        type: raw
        default: 384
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
