- name: facts
  description: Ask the hosts about their cluster
- name: status
  description: Print the nodes, the etcd members and the certificates
  needs: [facts]
