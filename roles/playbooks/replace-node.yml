# Removes a node, and joins the host that now has its name in the inventory: -e node=NAME
- name: Remove the old node
  import_playbook: remove-node.yml
  vars:
    kube_remove_replacing: true

- name: Join the new one
  import_playbook: cluster.yml
  vars:
    kube_only: "{{ node | default('all') }}"
