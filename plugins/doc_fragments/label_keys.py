# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The keys of the labels that hold a Node's pool and statuses."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  pool_label:
    description: The key of the label that names a Node's pool.
    type: str
    default: nodepool
  health_label:
    description: The key of the health label.
    type: str
    default: health
  security_label:
    description: The key of the security label.
    type: str
    default: security
"""
