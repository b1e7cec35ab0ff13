# How many workers are upgraded at once.
kube_upgrade_batch_size: 1

# A file on the controller that also gets the plan's JSON.
kube_upgrade_plan_file: ""
