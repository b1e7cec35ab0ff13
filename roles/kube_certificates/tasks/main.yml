- name: Resolve the facts of a cluster whose certificates may have expired
  include_role: {name: kube_facts}
  vars:
    kube_facts_allow_broken: true
  when: kube_cluster is not defined

- name: Renew the certificates
  gplay.kube.kubeadm_renew:
    cluster: "{{ kube_cluster }}"
    timeout: "{{ kube_timeout }}"
  throttle: 1
