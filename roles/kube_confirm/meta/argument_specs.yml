argument_specs:
  main:
    short_description: Asks before something is destroyed.
    options:
      kube_confirm:
        type: bool
        description: Go on without asking.
        default: false
      kube_confirm_action:
        type: str
        description: What is about to happen, after "This will".
        default: change the cluster
