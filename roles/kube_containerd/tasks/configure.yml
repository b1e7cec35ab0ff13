- name: Write containerd's configuration
  gplay.kube.kube_containerd:
    socket: "{{ kube_cri_socket }}"
    sandbox_image: "{{ kube_containerd_sandbox_image }}"
    cgroup_driver: "{{ kube_kubelet_config.cgroupDriver | default('systemd') }}"
    config: "{{ kube_containerd_config }}"
    later: "{{ kube_containerd_later | default(false) }}"
  any_errors_fatal: true
  register: kube_containerd_state
