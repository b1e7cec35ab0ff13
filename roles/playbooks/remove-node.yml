# Takes a node out of the cluster, alive or dead: -e node=NAME
- name: Remove a node
  hosts: kube_control_plane:kube_node{{ ':!' ~ node if node | default('') in groups.all else '' }}
  become: true
  gather_facts: false
  any_errors_fatal: true
  roles: [kube_remove]
