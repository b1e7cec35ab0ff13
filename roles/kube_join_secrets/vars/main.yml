kube_join_secrets_wanted: "{{ kube_join_secrets_show | bool or kube_join_secrets_force | bool }}"
kube_join_secrets_command: >-
  kubeadm join {{ kube_discovery_address }} --token {{ kube_bootstrap_token }}
  --discovery-token-ca-cert-hash {{ kube_ca_hash }}
  {%- if kube_settings.ignore_preflight_errors %} --ignore-preflight-errors {{ kube_settings.ignore_preflight_errors | join(',') | quote }}{% endif %}
