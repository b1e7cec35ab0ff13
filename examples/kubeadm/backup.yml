# Saves etcd's snapshot, the PKI and the configuration to the controller.
- import_playbook: gplay.kubeadm.backup
