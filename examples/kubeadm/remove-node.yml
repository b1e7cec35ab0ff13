# Takes a node out of the cluster, alive or dead: -e node=NAME
- import_playbook: gplay.kubeadm.remove-node
