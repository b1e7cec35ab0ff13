argument_specs:
  main:
    short_description: Prints the nodes, the etcd members and when the certificates expire.
    options:
      kube_status_warn_days:
        type: int
        description: A certificate with fewer days left is a problem.
        default: 30
      kube_status_strict:
        type: bool
        description: Fail if there is a problem.
        default: false
