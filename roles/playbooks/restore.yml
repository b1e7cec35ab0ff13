# Takes the cluster back to a backup: -e kube_restore_file=PATH
- name: Restore the first control plane
  hosts: kube_control_plane:kube_node
  become: true
  gather_facts: false
  any_errors_fatal: true
  roles: [kube_restore]

- name: Join the other hosts
  import_playbook: cluster.yml
  vars:
    kube_only: kube_restored
