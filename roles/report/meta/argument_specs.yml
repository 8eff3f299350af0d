---
# The action checks the values and holds the defaults: an AWX survey sends text, and empty text for no answer.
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
    options:
      report_html:
        description: The path of an HTML page to write. It needs no other file, and makes no request.
        type: raw
      report_json:
        description: The path of a JSON file to write, with everything that the report knows.
        type: raw
      report_csv:
        description: The path of a CSV file to write, with one row for each host.
        type: raw
      report_rows:
        description: How many machines the terminal shows, the most urgent first, or V(all). Files hold all of them.
        type: raw
        default: 40
