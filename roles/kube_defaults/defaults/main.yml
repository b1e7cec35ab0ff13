# The version that you want, as 1.37.2 or v1.37.2. When empty, a running cluster keeps its own and a
# new one gets 1.37.2.
kube_version: ""

# The cluster's name.
kube_cluster_name: kubernetes

# The pods' addresses. Two subnets with a comma between make a dual stack.
kube_pod_subnet: 10.244.0.0/16

# The services' addresses.
kube_service_subnet: 10.96.0.0/12

# The domain of the services' names.
kube_dns_domain: cluster.local

# Your balancer, as HOST or HOST:PORT. When empty, each node runs one of its own.
kube_api_endpoint: ""

# The API servers' port.
kube_api_port: 6443

# The loopback port of each node's own balancer.
kube_balancer_port: 6444

# The pod network: flannel, routed, manifest or none. When empty, a running cluster keeps its own
# and a new one gets flannel.
kube_network: ""

# Merged into kubeadm's ClusterConfiguration.
kube_cluster_config: {}

# Merged into the KubeletConfiguration.
kube_kubelet_config: {}

# Merged into the KubeProxyConfiguration.
kube_proxy_config: {}

# For each host: its node's name. When empty, the inventory's name in lower case.
kube_node_name: ""

# For each host: its node's address. When empty, that of the default route.
kube_node_address: ""

# For each host: the container runtime's socket.
kube_cri_socket: unix:///run/containerd/containerd.sock

# For each host: nodeRegistration, patches and timeouts, merged into its InitConfiguration or
# JoinConfiguration.
kube_node_config: {}

# For each host: the checks of kubeadm that only warn.
kube_ignore_preflight_errors: []

# The key for the uploaded certificates, 64 hexadecimal digits. When empty, each run makes one.
kube_certificate_key: ""

# The token with which nodes join. When empty, each run makes one.
kube_bootstrap_token: ""

# The seconds to wait for an API server or a node.
kube_timeout: 600

# How often a node tries to join.
kube_join_tries: 3

# The seconds after which a blocked drain stops the run.
kube_drain_timeout: 300

# More flags for kubectl drain, such as --force for pods without a controller.
kube_drain_args: []

# Variables of your own whose names start with kube_, so that they are not taken for misspelt
# settings.
kube_own_variables: []

# Files for the API servers, by the flag that names each, as in audit-policy-file. A value is text or
# a document.
kube_api_files: {}

# Whether Secrets are encrypted in etcd. When empty, a new cluster encrypts them and a running one
# stays as it is.
kube_encrypt_secrets: ""

# For each host: its node's labels.
kube_node_labels: {}

# For each host: its node's taints, as KEY=VALUE:EFFECT or KEY:EFFECT.
kube_node_taints: []

# For each host: kubelet settings that win over kube_kubelet_config.
kube_node_kubelet_config: {}

# A free IPv4 address on the control planes' link. keepalived gives it to one whose API server is
# ready.
kube_api_address: ""
