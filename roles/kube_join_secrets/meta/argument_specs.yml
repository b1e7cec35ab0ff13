argument_specs:
  main: &spec
    short_description: Uploads the certificates, makes a bootstrap token and prints the join commands.
    options:
      kube_join_secrets_token_ttl:
        type: str
        description: How long the token lasts.
        default: 2h
      kube_join_secrets_show:
        type: bool
        description: Print the join commands, with their secrets.
      kube_join_secrets_force:
        type: bool
        description: Make both secrets valid in any case, for another role to use.
        default: false
  upload_certs: *spec
  token: *spec
  show: *spec
