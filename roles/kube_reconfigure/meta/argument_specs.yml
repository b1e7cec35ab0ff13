argument_specs:
  main:
    short_description: Applies changed settings to a running cluster, node by node.
    options: {}
