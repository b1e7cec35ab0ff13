- name: Join, or try again
  block:
    - name: Clear what a half-made join left in the cluster
      gplay.kube.kube_forget:
        name: "{{ kube_machine.name }}"
        addresses: ["{{ kube_machine.address }}"]
      delegate_to: "{{ kube_first_control_plane }}"
      when: kube_machine.pending != '' or kube_worker_failures is defined

    - name: Run kubeadm join
      gplay.kube.kubeadm_join:
        cluster: "{{ kube_cluster }}"
        settings: "{{ kube_settings }}"
        token: "{{ kube_bootstrap_token }}"
        timeout: "{{ kube_timeout }}"

  rescue:
    - name: Count the failure
      set_fact:
        kube_worker_failures: "{{ kube_worker_failures | default(0) + 1 }}"

    - name: Give up
      fail:
        msg: "The node did not join in {{ kube_join_tries }} tries. {{ ansible_failed_result.msg | default('') }}"
      when: kube_worker_failures >= kube_join_tries | int

    - name: Try again
      include_tasks: attempt.yml
