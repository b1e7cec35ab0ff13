argument_specs:
  main:
    short_description: Asks the hosts about their cluster, locks them, and sets the facts.
    options:
      kube_facts_lock:
        type: bool
        description: Lock the hosts against other runs until this one ends.
        default: true
      kube_facts_allow_unreachable:
        type: bool
        description: Carry on without the hosts of the play that do not answer. They leave the play.
        default: false
      kube_facts_allow_broken:
        type: bool
        description: Carry on when no first control plane can be chosen. The reason is in kube_cluster.problem.
        default: false
      kube_facts_leaving:
        type: str
        description: A host that is being removed. It is asked, but never chosen.
        default: ''
