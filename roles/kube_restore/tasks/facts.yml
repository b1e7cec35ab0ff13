- name: Resolve the facts of a cluster that may be broken
  import_role: {name: kube_facts}
  vars:
    kube_facts_allow_broken: true
    kube_facts_allow_unreachable: true
