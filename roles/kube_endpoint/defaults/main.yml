# The packages to install.
kube_endpoint_packages: [haproxy]

# The name of a node that is being removed.
kube_endpoint_without: ""
