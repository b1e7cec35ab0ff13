# Prints what upgrade.yml would do, and changes nothing.
- name: Plan an upgrade
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: {name: kube_facts}
      vars: {kube_facts_lock: false, kube_facts_allow_unreachable: true}
      tags: [facts]
    - {import_role: {name: kube_upgrade, tasks_from: plan}, tags: [plan]}
