# Prints the nodes, the etcd members and when the certificates expire.
- import_playbook: gplay.kubeadm.status
