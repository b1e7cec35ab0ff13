# With kube_network: manifest, the file on the controller to apply.
kube_network_manifest: ""
