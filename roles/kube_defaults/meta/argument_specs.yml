argument_specs:
  main:
    short_description: The settings that all Kubernetes roles share.
    options:
      kube_version:
        type: str
        description: The version that you want, as 1.37.2 or v1.37.2. When empty, a running cluster keeps its own and a new
          one gets 1.37.2.
        default: ''
      kube_cluster_name:
        type: str
        description: The cluster's name.
        default: kubernetes
      kube_pod_subnet:
        type: str
        description: The pods' addresses. Two subnets with a comma between make a dual stack.
        default: 10.244.0.0/16
      kube_service_subnet:
        type: str
        description: The services' addresses.
        default: 10.96.0.0/12
      kube_dns_domain:
        type: str
        description: The domain of the services' names.
        default: cluster.local
      kube_api_endpoint:
        type: str
        description: Your balancer, as HOST or HOST:PORT. When empty, each node runs one of its own.
        default: ''
      kube_api_port:
        type: int
        description: The API servers' port.
        default: 6443
      kube_balancer_port:
        type: int
        description: The loopback port of each node's own balancer.
        default: 6444
      kube_network:
        type: str
        description: 'The pod network: flannel, routed, manifest or none. When empty, a running cluster keeps its own and a new one gets flannel.'
        default: ''
        choices:
        - ''
        - flannel
        - routed
        - manifest
        - none
      kube_cluster_config:
        type: dict
        description: Merged into kubeadm's ClusterConfiguration.
        default: {}
      kube_kubelet_config:
        type: dict
        description: Merged into the KubeletConfiguration.
        default: {}
      kube_proxy_config:
        type: dict
        description: Merged into the KubeProxyConfiguration.
        default: {}
      kube_node_name:
        type: str
        description: 'For each host: its node''s name. When empty, the inventory''s name in lower case.'
        default: ''
      kube_node_address:
        type: str
        description: 'For each host: its node''s address. When empty, that of the default route.'
        default: ''
      kube_cri_socket:
        type: str
        description: 'For each host: the container runtime''s socket.'
        default: unix:///run/containerd/containerd.sock
      kube_node_config:
        type: dict
        description: 'For each host: nodeRegistration, patches and timeouts, merged into its InitConfiguration or JoinConfiguration.'
        default: {}
      kube_ignore_preflight_errors:
        type: list
        description: 'For each host: the checks of kubeadm that only warn.'
        default: []
        elements: str
      kube_certificate_key:
        type: str
        description: The key for the uploaded certificates, 64 hexadecimal digits. When empty, each run makes one.
        default: ''
        no_log: true
      kube_bootstrap_token:
        type: str
        description: The token with which nodes join. When empty, each run makes one.
        default: ''
        no_log: true
      kube_timeout:
        type: int
        description: The seconds to wait for an API server or a node.
        default: 600
      kube_join_tries:
        type: int
        description: How often a node tries to join.
        default: 3
      kube_drain_timeout:
        type: int
        description: The seconds after which a blocked drain stops the run.
        default: 300
      kube_drain_args:
        type: list
        description: More flags for kubectl drain, such as --force for pods without a controller.
        default: []
        elements: str
      kube_own_variables:
        type: list
        description: Variables of your own whose names start with kube_, so that they are not taken for misspelt settings.
        default: []
      kube_api_files:
        type: dict
        description: Files for the API servers, by the flag that names each, as in audit-policy-file. A value is text or a document.
        default: {}
      kube_encrypt_secrets:
        type: raw
        description: Whether Secrets are encrypted in etcd. When empty, a new cluster encrypts them and a running one stays as it is.
        default: ""
      kube_node_labels:
        type: dict
        description: "For each host: its node's labels."
        default: {}
      kube_node_taints:
        type: list
        description: "For each host: its node's taints, as KEY=VALUE:EFFECT or KEY:EFFECT."
        default: []
      kube_node_kubelet_config:
        type: dict
        description: "For each host: kubelet settings that win over kube_kubelet_config."
        default: {}
      kube_api_address:
        type: str
        description: A free IPv4 address on the control planes' link. keepalived gives it to one whose API server is ready.
        default: ""
