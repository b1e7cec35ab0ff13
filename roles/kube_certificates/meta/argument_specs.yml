argument_specs:
  main:
    short_description: Renews a control plane's certificates, and restarts its static pods.
    options: {}
