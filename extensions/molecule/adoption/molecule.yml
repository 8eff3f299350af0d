---
# The very first run meets Nodes that something else labelled health=OK, with pods on them, and every BMC reports a fault.
scenario:
  name: adoption
  test_sequence:
    - verify
