- name: Resolve the facts
  include_role: {name: kube_facts}
  when: kube_cluster is not defined

- name: Share the certificates
  when: kube_cluster.exists and (kube_join_secrets_wanted or kube_cluster.joining | intersect(kube_control_planes) | length > 0)
  run_once: true
  block:
    - name: Make a certificate key
      gplay.kube.kube_secrets:
      no_log: true
      register: kube_join_secrets_fresh

    - name: Set the fact kube_certificate_key
      set_fact:
        kube_certificate_key: "{{ kube_certificate_key or kube_join_secrets_fresh.certificate_key }}"
      no_log: true

    - name: Upload the certificates
      gplay.kube.kube_upload_certs:
        cluster: "{{ kube_cluster }}"
        certificate_key: "{{ kube_certificate_key }}"
      delegate_to: "{{ kube_first_control_plane }}"
