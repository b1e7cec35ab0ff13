argument_specs:
  main:
    short_description: Sets up the pod network, and waits until the nodes are Ready.
    options:
      kube_network_manifest:
        type: str
        description: 'With kube_network: manifest, the file on the controller to apply.'
        default: ''
