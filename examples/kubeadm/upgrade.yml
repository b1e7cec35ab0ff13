# Upgrades the cluster to kube_version.
- import_playbook: gplay.kubeadm.upgrade
