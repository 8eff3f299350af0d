#!/bin/sh
# The shell that `make lab` opens. It reads no start-up file, which could point KUBECONFIG at a real cluster.
cat <<TEXT
The lab is up, and this shell reaches only its cluster. Try:

  ansible-playbook metalpool.k8s.nodes --diff
  kubectl get nodes -L health,security,nodepool
  lab fail fan data1        # lab --help lists the rest

To have faults noticed without a command: ansible-playbook metalpool.k8s.watch </dev/null &

To replace data2's disk, and harden old1:

  ansible-playbook metalpool.k8s.maintenance_start --limit data2.example.com -e maintenance_power_off=true
  lab status data2; lab repair disk data2
  ansible-playbook metalpool.k8s.maintenance_end --limit data2.example.com
  ansible-playbook metalpool.k8s.harden --limit old1.example.com

The inventory is $ANSIBLE_INVENTORY; edit it freely.
From another terminal: export KUBECONFIG=$KUBECONFIG
Leave the shell to stop the lab.

TEXT
# With no terminal there is nobody to type, so stay up until stopped.
[ -t 0 ] || exec sleep infinity
PS1='(lab) $ ' exec bash --noprofile --norc
