argument_specs:
  main:
    short_description: Joins a worker.
    options: {}
