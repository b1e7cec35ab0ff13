- name: join
  description: Join the other hosts to the leader
  needs: [elect, token]
- name: status
  description: Print the leader's list of members
  needs: [elect]
