argument_specs:
  main:
    short_description: Runs a balancer for the API on each node, unless you have one.
    options:
      kube_endpoint_packages:
        type: list
        description: The packages to install.
        default:
        - haproxy
        elements: str
      kube_endpoint_without:
        type: str
        description: The name of a node that is being removed.
        default: ''
