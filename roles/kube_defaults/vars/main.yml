# What follows from the settings and the facts. None of it is meant to be set.

# The version that a node gets, as in v1.34.3.
kube_release: "v{{ (kube_version | string or kube_cluster.version | default('') or '1.37.2') | regex_replace('^v', '') }}"

kube_control_planes: "{{ groups.kube_control_plane | default([]) }}"
kube_workers: "{{ groups.kube_node | default([]) }}"

# This host's answer to kube_facts.
kube_machine: "{{ kube_cluster.machines[inventory_hostname] }}"

# The hosts that this play leaves out, less those known to be down.
kube_outside: >-
  {{ (kube_control_planes + kube_workers) | unique | reject('in', ansible_play_hosts_all)
     | reject('in', kube_cluster.unreachable | default([])) | list }}

# The nodes of this run that have joined.
kube_member_names: >-
  {{ kube_cluster.play | map('extract', kube_cluster.machines) | selectattr('member') | map(attribute='name') | list }}

# The settings, as the modules take them.
kube_settings:
  version: "{{ kube_version | string }}"
  release: "{{ kube_release }}"
  cluster_name: "{{ kube_cluster_name | string }}"
  pod_subnet: "{{ kube_pod_subnet }}"
  service_subnet: "{{ kube_service_subnet }}"
  dns_domain: "{{ kube_dns_domain }}"
  api_endpoint: "{{ kube_api_endpoint }}"
  api_address: "{{ kube_api_address }}"
  api_port: "{{ kube_api_port | int }}"
  balancer_port: "{{ kube_balancer_port | int }}"
  network: "{{ kube_network }}"
  cluster_config: "{{ kube_cluster_config }}"
  kubelet_config: "{{ kube_kubelet_config }}"
  proxy_config: "{{ kube_proxy_config }}"
  api_files: "{{ kube_api_files }}"
  encrypt_secrets: "{{ kube_encrypt_secrets | string | lower }}"
  node_config: "{{ kube_node_config }}"
  node_labels: "{{ kube_node_labels }}"
  node_taints: "{{ kube_node_taints }}"
  node_kubelet_config: "{{ kube_node_kubelet_config }}"
  cri_socket: "{{ kube_cri_socket }}"
  ignore_preflight_errors: "{{ kube_ignore_preflight_errors.split(',') if kube_ignore_preflight_errors is string else kube_ignore_preflight_errors }}"
  worker: "{{ inventory_hostname in kube_workers }}"
