argument_specs:
  main: &spec
    short_description: Upgrades the cluster to kube_version.
    options:
      kube_upgrade_batch_size:
        type: int
        description: How many workers are upgraded at once.
        default: 1
      kube_upgrade_plan_file:
        type: str
        description: A file on the controller that also gets the plan's JSON.
        default: ''
  plan: *spec
