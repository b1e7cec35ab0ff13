# The node's name in the inventory, or in the cluster if the inventory has dropped it.
kube_remove_node: "{{ node | default('') }}"

# The host will join again, so refuse unless it answers.
kube_remove_replacing: false
