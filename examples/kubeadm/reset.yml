# Takes the cluster off the hosts.
- import_playbook: gplay.kubeadm.reset
