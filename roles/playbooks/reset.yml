# Takes the cluster off the hosts.
- name: Reset the hosts
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  any_errors_fatal: true
  roles: [kube_reset]
