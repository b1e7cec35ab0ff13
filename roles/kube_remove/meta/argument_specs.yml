argument_specs:
  main:
    short_description: Takes a node out of the cluster, alive or dead.
    options:
      kube_remove_node:
        type: str
        description: The node's name in the inventory, or in the cluster if the inventory has dropped it.
      kube_remove_replacing:
        type: bool
        description: The host will join again, so refuse unless it answers.
        default: false
