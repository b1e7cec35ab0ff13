# Renews the control planes' certificates, also after they have expired.
- name: Ask the control planes
  hosts: kube_control_plane
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - import_role: {name: kube_facts}
      vars: {kube_facts_allow_broken: true}
      tags: [facts]
    - name: Check that there is a cluster
      assert:
        that: kube_cluster.exists
        fail_msg: No host holds a cluster.
        quiet: true
      run_once: true
      tags: [renew]

- name: Renew one control plane after another
  hosts: kube_control_plane
  become: true
  gather_facts: false
  any_errors_fatal: true
  serial: 1
  roles:
    - {role: kube_certificates, tags: [renew]}

- name: Finish
  hosts: kube_control_plane
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Wait for the API server
      gplay.kube.kube_wait:
        names: []
        timeout: "{{ kube_timeout }}"
      when: kube_is_member
      tags: [renew]
    - {import_role: {name: kube_facts}, tags: [kubeconfig]}
    - import_role: {name: kube_kubeconfig}
      vars: {kube_kubeconfig_existing: true}
      tags: [kubeconfig]
