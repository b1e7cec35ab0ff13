- name: Read the nodes' pod subnets
  gplay.kube.kube_inspect:
    cluster: "{{ kube_cluster }}"
  delegate_to: "{{ kube_first_control_plane }}"
  run_once: true
  register: kube_network_now

- name: Route to the other nodes' pods
  gplay.kube.kube_routes:
    cluster: "{{ kube_network_now.cluster }}"
    host: "{{ inventory_hostname }}"
    name: "{{ kube_node_name }}"

- name: Update the routes outside this play
  gplay.kube.kube_routes:
    cluster: "{{ kube_network_now.cluster }}"
    host: "{{ item }}"
    name: "{{ hostvars[item].kube_node_name | default('') }}"
    existing: true
  loop: "{{ kube_outside }}"
  delegate_to: "{{ item }}"
  run_once: true
  ignore_unreachable: true
