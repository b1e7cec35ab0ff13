# How long the token lasts.
kube_join_secrets_token_ttl: 2h

# Print the join commands, with their secrets.
kube_join_secrets_show: "{{ 'show-join-command' not in ansible_skip_tags and ('show-join-command' in ansible_run_tags or kube_founded | default(false)) }}"

# Make both secrets valid in any case, for another role to use.
kube_join_secrets_force: false
