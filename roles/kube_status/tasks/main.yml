- name: Resolve the facts of a cluster that may be broken
  import_role: {name: kube_facts}
  vars:
    kube_facts_lock: false
    kube_facts_allow_broken: true
    kube_facts_allow_unreachable: true
  tags: [facts]

- name: Report
  tags: [status]
  block:
    - name: Read the certificates
      gplay.kube.kube_expiry:
      register: kube_status_expiry

    - name: Ask etcd
      gplay.kube.kube_status:
        cluster: "{{ kube_cluster }}"
        certificates: "{{ kube_cluster.play | map('extract', hostvars, ['kube_status_expiry', 'certificates']) | flatten(1) }}"
        warn_days: "{{ kube_status_warn_days }}"
      delegate_to: >-
        {{ kube_first_control_plane or kube_cluster.machines.values() | selectattr('control_plane')
           | map(attribute='host') | first | default(inventory_hostname) }}
      run_once: true
      register: kube_status_report

    - name: Set the fact kube_status
      set_fact:
        kube_status: "{{ kube_status_report.status }}"

    - name: Show the status
      debug:
        msg: "{{ kube_status_report.table }}"
      run_once: true
      failed_when: kube_status_strict | bool and kube_status.problems | length > 0
