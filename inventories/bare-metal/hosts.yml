---
# ansible-playbook -i bare-metal metalpool.k8s.trust
# ansible-playbook -i bare-metal metalpool.k8s.nodes --check --diff
all:
  children:
    servers:
      hosts:
        gpu1.example.com: {bmc_address: gpu1-ilo.example.com}
        data1.example.com: {bmc_address: data1-ilo.example.com, node_labels: {rack: r12}}
        data2.example.com: {bmc_address: data2-ilo.example.com, node_labels: {rack: r14}}
    virtual_machines:
      vars:
        node_pool: services
      hosts:
        vm1.example.com:
