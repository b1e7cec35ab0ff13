- name: Resolve the facts
  include_role: {name: kube_facts}
  when: kube_cluster is not defined

- name: Load the images
  gplay.kube.kube_images:
    src: "{{ item }}"
    socket: "{{ kube_cri_socket }}"
  loop: "{{ kube_images_archives }}"
