# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What holds for every action that installs charts."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
requirements:
  - kubernetes
  - Helm 4, or Helm 3 from 3.13 on
  - The collection kubernetes.core
attributes:
  action:
    description: Runs on the controller, and logs in to no host.
    support: full
  check_mode:
    description: Renders and checks the charts, and says what it would change.
    support: full
  diff_mode:
    description: Shows each changed manifest, with secrets hidden.
    support: full
"""
