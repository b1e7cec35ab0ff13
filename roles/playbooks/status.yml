# Prints the nodes, the etcd members and when the certificates expire.
- name: Report the cluster's state
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  any_errors_fatal: true
  roles: [kube_status]
