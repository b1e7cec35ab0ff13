- name: Update cluster-info, kube-proxy and the taints
  gplay.kube.kube_settle:
    cluster: "{{ kube_cluster }}"
    settings: "{{ kube_settings }}"
    workers: "{{ kube_workers }}"
    timeout: "{{ kube_timeout }}"
  delegate_to: "{{ kube_first_control_plane }}"
  run_once: true
