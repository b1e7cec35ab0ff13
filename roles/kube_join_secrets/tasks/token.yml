- name: Resolve the facts
  include_role: {name: kube_facts}
  when: kube_cluster is not defined

- name: Invite nodes
  when: kube_cluster.exists and (kube_join_secrets_wanted or kube_cluster.joining | length > 0)
  run_once: true
  block:
    - name: Make a bootstrap token
      gplay.kube.kube_secrets:
      no_log: true
      register: kube_join_secrets_fresh

    - name: Set the fact kube_bootstrap_token
      set_fact:
        kube_bootstrap_token: "{{ kube_bootstrap_token or kube_join_secrets_fresh.token }}"
      no_log: true

    - name: Make the token valid
      gplay.kube.kube_token:
        token: "{{ kube_bootstrap_token }}"
        ttl: "{{ kube_join_secrets_token_ttl }}"
      delegate_to: "{{ kube_first_control_plane }}"
