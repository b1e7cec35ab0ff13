dependencies: [kube_defaults]
