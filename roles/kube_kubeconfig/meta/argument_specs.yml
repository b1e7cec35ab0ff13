argument_specs:
  main:
    short_description: Fetches the administrator's kubeconfig to the controller.
    options:
      kube_kubeconfig_path:
        type: str
        description: The file.
      kube_kubeconfig_existing:
        type: bool
        description: Only update a file that is already there.
        default: false
