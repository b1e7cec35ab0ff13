# The archives' paths.
kube_images_archives: []
