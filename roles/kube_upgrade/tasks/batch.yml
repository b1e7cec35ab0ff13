# Every host passes through here for every batch, which keeps the batches in the plan's order.
- name: Upgrade {{ kube_upgrade_batch | join(', ') }}
  include_tasks: node.yml
  when: inventory_hostname in kube_upgrade_batch
