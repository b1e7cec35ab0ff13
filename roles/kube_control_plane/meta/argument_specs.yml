argument_specs:
  main: &spec
    short_description: Founds the cluster, or joins a control plane to it.
    options: {}
  init: *spec
  join: *spec
