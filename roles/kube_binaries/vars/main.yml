kube_binaries_home: /opt/kubernetes/{{ kube_release }}/bin
kube_binaries_path: "{{ kube_release }}/bin/linux/{{ kube_machine.arch }}/{{ item }}"
kube_binaries_checksum: "{{ kube_binaries_checksums[[kube_release, kube_machine.arch, item] | join('/')] | default('') }}"
kube_binaries_version_args:
  kubeadm: [version, --output=short]
  kubelet: [--version]
  kubectl: [version, --client]
