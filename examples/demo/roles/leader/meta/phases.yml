- name: elect
  description: Keep the leader that there is, or choose one
- name: token
  description: Have the leader issue a token
  needs: [elect]
