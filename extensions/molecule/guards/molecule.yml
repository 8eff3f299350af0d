---
# A fault on every server taints nothing, one that spreads stops at the budget, and a single one is fenced and released.
scenario:
  name: guards
