- name: facts
  description: Ask the hosts about their cluster
- name: reset
  description: Erase the cluster from the hosts
  needs: [facts]
