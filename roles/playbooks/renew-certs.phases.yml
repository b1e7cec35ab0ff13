- name: facts
  description: Ask the hosts about their cluster
- name: renew
  description: Renew the certificates and restart the static pods, one control plane at a time
  needs: [facts]
- name: kubeconfig
  description: Fetch the administrator's kubeconfig
  needs: [facts]
