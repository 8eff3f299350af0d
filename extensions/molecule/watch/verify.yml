---
- name: Lose a disk under a running watcher
  hosts: localhost
  gather_facts: false
  vars:
    inventory: "{{ ansible_inventory_sources | last }}"
    log: "{{ inventory | dirname }}/watch.log"
    ansible_async_dir: "{{ inventory | dirname }}/async"
  tasks:
    - name: Start the watcher
      ansible.builtin.shell: ansible-playbook --inventory {{ inventory }} metalpool.k8s.watch >{{ log }} 2>&1
      changed_when: true
      async: 120
      poll: 0
      register: watcher

    - name: Wait for its first round
      ansible.builtin.wait_for:
        path: "{{ log }}"
        search_regex: Watching 2 Nodes

    - name: Fail the disk
      ansible.builtin.command: lab fail disk w1
      changed_when: true

    - name: Wait for the fence
      ansible.builtin.wait_for:
        path: "{{ log }}"
        search_regex: w1 is fenced

    - name: Change the inventory
      ansible.builtin.lineinfile:
        path: "{{ inventory }}"
        line: "# A newer commit"

    - name: See the watcher end by itself, with success
      ansible.builtin.async_status:
        jid: "{{ watcher.ansible_job_id }}"
      register: ended
      until: ended is finished
      retries: 60
      delay: 1

    - name: Ask kubectl
      ansible.builtin.command: kubectl describe node w1
      changed_when: false
      register: described

    - name: See the fence, the condition and the Event
      ansible.builtin.assert:
        quiet: true
        that:
          - "'hardware.metalpool/storage=critical:NoSchedule' in described.stdout"
          - described.stdout is search('HardwareDegraded +True .* StorageCritical')
          - described.stdout is search('Warning +Fenced')
          - "'the inventory has changed' in lookup('ansible.builtin.file', log)"
