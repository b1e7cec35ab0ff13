# Builds a cluster, grows it, and applies changed settings.
- import_playbook: gplay.kubeadm.cluster
