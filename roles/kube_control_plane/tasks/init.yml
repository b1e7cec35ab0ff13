- name: Resolve the facts
  include_role: {name: kube_facts}
  when: kube_cluster is not defined

- name: Found the cluster
  when: not kube_cluster.exists
  any_errors_fatal: true
  block:
    - name: Check that the founder takes part
      assert:
        that: kube_first_control_plane in ansible_play_batch
        fail_msg: No host holds a cluster, and {{ kube_first_control_plane }}, which would found it, is not in this run.
        quiet: true
      run_once: true

    - name: Run kubeadm init
      gplay.kube.kubeadm_init:
        cluster: "{{ kube_cluster }}"
        settings: "{{ kube_settings }}"
        timeout: "{{ kube_timeout }}"
      when: inventory_hostname == kube_first_control_plane

    - name: Note that this run founded the cluster
      set_fact:
        kube_founded: "{{ not ansible_check_mode }}"

    - name: Resolve the facts of the new cluster
      include_role: {name: kube_facts}
