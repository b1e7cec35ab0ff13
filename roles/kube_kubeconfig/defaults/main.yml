# The file.
kube_kubeconfig_path: "{{ inventory_dir }}/kubeconfig"

# Only update a file that is already there.
kube_kubeconfig_existing: false
