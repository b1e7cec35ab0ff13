# Prints what upgrade.yml would do, and changes nothing.
- import_playbook: gplay.kubeadm.upgrade-plan
