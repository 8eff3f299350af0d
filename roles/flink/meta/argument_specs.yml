---
# The action checks the values and holds the defaults: an AWX survey sends text, and empty text for no answer.
# Variables that can hold secrets are no options, since Ansible quotes the source of one that it cannot template.
argument_specs:
  main:
    short_description: Install the Flink operator and its deployments onto their pools
    version_added: 0.1.0
    description:
      - Checks the operator's options and every deployment before it changes anything.
      - C(flink_deployments) are manifests, as a list or as YAML text. Secrets and other kinds may be among them.
        The pods of another kind, such as a Deployment, are neither placed nor checked.
      - C(flink_operator_configuration) has the operator-wide options, and the defaults for all deployments.
      - C(flink_values) are other values of the chart, and C(flink_chart_password) goes with the login.
      - Run it on localhost, with its variables in the group C(all). The C(metalpool_*) ones are as in the role
        C(metalpool.k8s.chart).
      - With no version, operator's pool, state, configuration or deployment set, the role says that it is skipped.
      - The result is in C(flink_result), as M(metalpool.k8s.flink) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Renders and checks the chart, and says what it would change.
        support: full
      diff_mode:
        description: Shows each changed manifest, with secrets hidden.
        support: full
    options:
      flink_operator_version:
        description: The operator's version, from V(1.10.0) on. Required to install.
        type: raw
      flink_operator_pool:
        description: The pool of the operator. Required to install.
        type: raw
      flink_jobmanager_pools:
        description: The JobManagers' pools, unless a deployment has the annotation C(metalpool.k8s/jobmanager-pools).
        type: raw
      flink_taskmanager_pools:
        description: The TaskManagers' pools, unless a deployment has the annotation C(metalpool.k8s/taskmanager-pools).
        type: raw
      flink_limits:
        description:
          - By per-job option, V(forbidden) or a mapping with C(min), C(max) or C(allowed).
          - They cover only the deployments that are made through this role.
        type: raw
      flink_watch_namespaces:
        description:
          - The namespaces of the deployments. Each is made if missing, and gets the ServiceAccount C(flink).
          - By default, the operator watches all, and only its own namespace gets that account.
        type: raw
      flink_state:
        description: V(absent) uninstalls the operator, which is refused while it has deployments.
        type: str
        default: present
      flink_namespace:
        description: The operator's namespace.
        type: str
        default: flink
      flink_release_name:
        description:
          - The name of the Helm release.
          - To take over a release, give its name and namespace. Its values are replaced.
        type: str
        default: flink-kubernetes-operator
      flink_chart_source:
        description:
          - An C(oci://) prefix, a repository's URL, or a local folder or archive.
          - By default, Apache's archive.
        type: str
      flink_chart_username:
        description: The login at the registry or repository.
        type: str
      flink_chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      flink_chart_plain_http:
        description: V(true) for a registry without TLS.
        type: raw
        default: false
