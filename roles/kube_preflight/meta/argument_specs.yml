argument_specs:
  main:
    short_description: Reports every problem on every host at once.
    options: {}
