# A leader is chosen and issues a token, and the other hosts join with it.
- name: Build a small cluster
  hosts: nodes
  gather_facts: false
  roles: [leader, member]
