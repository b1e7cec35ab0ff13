argument_specs:
  main:
    short_description: Rebuilds the first control plane from a backup.
    options:
      kube_restore_file:
        type: str
        description: The backup, on the controller.
        default: ''
