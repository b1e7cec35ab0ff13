- name: Resolve the facts
  include_role: {name: kube_facts}
  when: kube_cluster is not defined

- name: Join a control plane
  when: not kube_is_member and inventory_hostname in kube_control_planes and (kube_cluster.exists or not ansible_check_mode)
  block:
    - name: Make a bootstrap token
      include_role: {name: kube_join_secrets, tasks_from: token}
      when: kube_bootstrap_token == ''

    - name: Try to join
      include_tasks: attempt.yml
