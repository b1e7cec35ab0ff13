# The backup, on the controller.
kube_restore_file: ""
