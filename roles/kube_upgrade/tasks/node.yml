- name: Upgrade a node
  any_errors_fatal: true
  block:
    # A run that was killed near the end has left only the last two steps.
    - name: Install the new version
      when: "'install kubelet' in kube_upgrade_steps"
      vars:
        kube_binaries_switch: true
      block:
        - name: Install kubeadm
          import_role: {name: kube_binaries}
          vars:
            kube_binaries_programs: [kubeadm]

        - name: Run kubeadm upgrade
          gplay.kube.kubeadm_upgrade:
            settings: "{{ kube_settings }}"
            plan: "{{ kube_upgrade_plan }}"

        - name: Drain the node
          gplay.kube.kube_drain:
            name: "{{ kube_machine.name }}"
            timeout: "{{ kube_drain_timeout }}"
            args: "{{ kube_drain_args }}"
          delegate_to: "{{ kube_first_control_plane }}"

        - name: Give containerd the new pause image
          import_role: {name: kube_containerd, tasks_from: configure}
          when: kube_containerd_enabled | bool

        - name: Install the kubelet and kubectl
          import_role: {name: kube_binaries}
          vars:
            kube_binaries_programs: [kubelet, kubectl]

        - name: Restart the kubelet
          systemd_service: {name: kubelet, state: restarted}

    - name: Check the node's health
      gplay.kube.kube_wait:
        names: ["{{ kube_machine.name }}"]
        until: healthy
        version: "{{ kube_upgrade_plan.target }}"
        timeout: "{{ kube_timeout }}"
      delegate_to: "{{ kube_first_control_plane }}"

    - name: Uncordon the node
      gplay.kube.kube_drain:
        name: "{{ kube_machine.name }}"
        state: uncordoned
      delegate_to: "{{ kube_first_control_plane }}"
