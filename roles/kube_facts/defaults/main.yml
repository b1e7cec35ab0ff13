# Lock the hosts against other runs until this one ends.
kube_facts_lock: true

# Carry on without the hosts of the play that do not answer. They leave the play.
kube_facts_allow_unreachable: false

# Carry on when no first control plane can be chosen. The reason is in kube_cluster.problem.
kube_facts_allow_broken: false

# A host that is being removed. It is asked, but never chosen.
kube_facts_leaving: ""
