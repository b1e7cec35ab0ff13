# A certificate with fewer days left is a problem.
kube_status_warn_days: 30

# Fail if there is a problem.
kube_status_strict: false
