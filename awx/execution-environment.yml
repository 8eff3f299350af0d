---
# From the collection's folder:
#   ansible-galaxy collection build --force
#   ansible-builder build --file awx/execution-environment.yml --context .cache/image --tag IMAGE
version: 3

images:
  base_image:
    name: quay.io/centos/centos:stream9

dependencies:
  python_interpreter:
    package_system: python3.11
    python_path: /usr/bin/python3.11
  ansible_core:
    package_pip: ansible-core~=2.19.0
  ansible_runner:
    package_pip: ansible-runner~=2.4
  # This brings kubernetes.core along, and ansible-builder finds the Python libraries of both.
  galaxy:
    collections:
      - {name: collection/metalpool-k8s-0.1.0.tar.gz, type: file}
  python:
    - cryptography<51  # Later releases make ansible-core 2.19 print a deprecation warning on every run.
    - proliantutils  # For iLO 4.
    - prometheus-client  # For watch_metrics_address.
  system:
    - openssh-clients [platform:rpm]  # For bmc_via.

additional_build_files:
  - {src: ../metalpool-k8s-*.tar.gz, dest: collection}
  - {src: install-helm.sh, dest: helm}

additional_build_steps:
  append_final:
    - COPY _build/helm/install-helm.sh /tmp/
    - RUN sh /tmp/install-helm.sh /usr/local/bin && rm /tmp/install-helm.sh
