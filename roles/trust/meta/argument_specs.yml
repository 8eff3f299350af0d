---
argument_specs:
  main:
    short_description: Record the certificate fingerprints of BMCs, for later runs to check
    version_added: 0.1.0
    description:
      - Makes a TLS handshake with the BMC of each host of the play, and records its fingerprint in one file. From then
        on, the roles that read that BMC accept only that certificate.
      - It sends no credential and needs no cluster. The entries of other hosts stay as they are.
      - C(bmc_address), C(bmc_fingerprint), C(bmc_proxy), C(bmc_via), C(bmc_timeout), C(bmc_workers) and
        C(bmc_trust_file) are as in the role C(metalpool.k8s.nodes).
      - The result is in C(trust_result), as M(metalpool.k8s.trust) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Shows what would be recorded, and fails for a changed certificate all the same.
        support: full
      diff_mode:
        description: Shows the change to the file.
        support: full
    options:
      trust_accept:
        description: The hosts whose changed certificate to record, as a list or separated by commas.
        type: raw
