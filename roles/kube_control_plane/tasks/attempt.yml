- name: Join, or try again
  block:
    - name: Clear what a half-made join left in the cluster
      gplay.kube.kube_forget:
        name: "{{ kube_machine.name }}"
        addresses: ["{{ kube_machine.address }}"]
      delegate_to: "{{ kube_first_control_plane }}"
      when: kube_machine.pending != '' or kube_control_plane_failures is defined

    # They last two hours, which the joins before this one may have used up.
    - name: Upload the certificates afresh
      include_role: {name: kube_join_secrets, tasks_from: upload_certs}

    - name: Run kubeadm join
      gplay.kube.kubeadm_join:
        cluster: "{{ kube_cluster }}"
        settings: "{{ kube_settings }}"
        token: "{{ kube_bootstrap_token }}"
        certificate_key: "{{ kube_certificate_key }}"
        timeout: "{{ kube_timeout }}"
      throttle: 1

  rescue:
    - name: Count the failure
      set_fact:
        kube_control_plane_failures: "{{ kube_control_plane_failures | default(0) + 1 }}"

    - name: Give up
      fail:
        msg: "The node did not join in {{ kube_join_tries }} tries. {{ ansible_failed_result.msg | default('') }}"
      when: kube_control_plane_failures >= kube_join_tries | int

    - name: Try again
      include_tasks: attempt.yml
