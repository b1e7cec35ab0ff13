argument_specs:
  main:
    short_description: Loads images into containerd from archives on the controller.
    options:
      kube_images_archives:
        type: list
        description: The archives' paths.
        default: []
        elements: str
