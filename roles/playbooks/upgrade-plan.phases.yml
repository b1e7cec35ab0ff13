- name: facts
  description: Ask the hosts about their cluster
- name: plan
  description: Compare the cluster with kube_version
  needs: [facts]
