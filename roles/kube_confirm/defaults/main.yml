# Go on without asking.
kube_confirm: false

# What is about to happen, after "This will".
kube_confirm_action: change the cluster
