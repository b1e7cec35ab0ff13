- name: Note the join
  copy: {content: "joined {{ leader }}\n", dest: "{{ node_dir }}/log", mode: "0600"}
