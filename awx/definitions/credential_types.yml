---
# AWX fills in the injectors, so `!unsafe` keeps Ansible from doing it first.
awx_credential_types:
  - name: metalpool BMC
    description: The account on the BMCs. A host's own bmc_username and bmc_password win over it.
    inputs:
      fields:
        - {id: username, label: Username, type: string}
        - {id: password, label: Password, type: string, secret: true}
      required: [username, password]
    injectors:
      env:
        BMC_USERNAME: !unsafe "{{ username }}"
        BMC_PASSWORD: !unsafe "{{ password }}"

  # A type of its own, so that only the maintenance jobs get it.
  - name: metalpool BMC admin
    description: The account that switches power, the BIOS and the LED. A host's own bmc_admin_username wins over it.
    inputs:
      fields:
        - {id: username, label: Username, type: string}
        - {id: password, label: Password, type: string, secret: true}
      required: [username, password]
    injectors:
      env:
        BMC_ADMIN_USERNAME: !unsafe "{{ username }}"
        BMC_ADMIN_PASSWORD: !unsafe "{{ password }}"

  # A type of its own, since even an empty extra variable would override the inventory's bmc_ca_path.
  - name: metalpool BMC CA
    description: The CAs that signed the certificates of the BMCs.
    inputs:
      fields:
        - {id: certificates, label: CA certificates in PEM format, type: string, multiline: true}
      required: [certificates]
    injectors:
      file:
        template: !unsafe "{{ certificates }}"
      extra_vars:
        bmc_ca_path: !unsafe "{{ tower.filename }}"
