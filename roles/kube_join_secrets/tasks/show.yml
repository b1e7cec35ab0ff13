- name: Resolve the facts
  include_role: {name: kube_facts}
  when: kube_cluster is not defined

- name: Show how further nodes join
  when: kube_join_secrets_show | bool and not ansible_check_mode
  run_once: true
  block:
    - name: Check that there is something to join with
      assert:
        that: kube_cluster.exists and kube_bootstrap_token != '' and kube_certificate_key != ''
        fail_msg: The join commands need a cluster, kube_bootstrap_token and kube_certificate_key.
        quiet: true

    - name: Show the join commands
      debug:
        msg:
          before: Prepare the host with cluster.yml --limit HOST --phases host,runtime,binaries,endpoint --with-deps
          worker: "{{ kube_join_secrets_command }}"
          control_plane: "{{ kube_join_secrets_command }} --control-plane --certificate-key {{ kube_certificate_key }}"
          after: Run cluster.yml --limit HOST, which gives the node its pod network
