- name: facts
  description: Ask the hosts about their cluster
- name: check-removal
  description: Check that the cluster can spare the node
  needs: [facts]
- name: drain
  description: Evict its pods
  needs: [check-removal]
- name: turn-away
  description: Point the other nodes' balancers and kubeconfig files away from it
  needs: [check-removal]
- name: remove
  description: Remove its etcd member, reset its host and delete its Node object
  needs: [check-removal, turn-away]
- name: clear-traces
  description: Update cluster-info, kube-proxy, the routes and the controller's kubeconfig
  needs: [check-removal]
