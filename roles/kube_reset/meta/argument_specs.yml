argument_specs:
  main:
    short_description: Takes the cluster off the hosts.
    options: {}
