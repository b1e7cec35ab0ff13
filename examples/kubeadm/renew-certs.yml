# Renews the control planes' certificates, also after they have expired.
- import_playbook: gplay.kubeadm.renew-certs
