#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: watch
short_description: Poll the BMCs of all the play's hosts, and keep their Nodes in line
version_added: 0.2.0
description:
  - The action behind the role C(metalpool.k8s.watch). It takes no options, and reads that role's variables.
  - It runs until SIGTERM or SIGINT, the end of C(watch_duration), or a change of the inventory's files.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster.action
requirements:
  - jmespath
  - sushy
  - prometheus-client, for C(watch_metrics_address)
attributes:
  check_mode:
    description: Shows what it would first do, with the result of M(metalpool.k8s.fleet), and ends.
    support: full
  diff_mode:
    description: In check mode only.
    support: partial
    details: A watcher prints a line for each change instead.
"""

EXAMPLES = r"""
- name: Watch through the night
  metalpool.k8s.watch:
  vars:
    watch_duration: 12h
  run_once: true
"""

RETURN = r"""
rounds:
  description: How often the BMCs were asked.
  returned: unless in check mode
  type: int
writes:
  description: How often a Node was written.
  returned: unless in check mode
  type: int
ending:
  description: Why it stopped, in words.
  returned: unless in check mode
  type: str
  sample: watch_duration is over
"""
