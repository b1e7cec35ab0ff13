# Takes the cluster back to a backup: -e kube_restore_file=PATH
- import_playbook: gplay.kubeadm.restore
