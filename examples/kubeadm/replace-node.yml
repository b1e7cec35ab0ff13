# Removes a node, and joins the host that now has its name in the inventory: -e node=NAME
- import_playbook: gplay.kubeadm.replace-node
