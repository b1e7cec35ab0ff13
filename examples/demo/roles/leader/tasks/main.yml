- tags: elect
  block:
    - name: Make the host's folder
      file: {path: "{{ node_dir }}", state: directory, mode: "0700"}

    - name: Ask whether the host leads already
      stat: {path: "{{ node_dir }}/token"}
      register: leader_token_file

    - name: Choose the leader
      set_fact:
        leader: >-
          {{ ansible_play_hosts | map('extract', hostvars) | selectattr('leader_token_file.stat.exists')
             | map(attribute='inventory_hostname') | first | default(ansible_play_hosts | first) }}

- tags: token
  run_once: true
  delegate_to: "{{ leader }}"
  vars:
    leader_token_path: "{{ hostvars[leader].node_dir }}/token"
  block:
    - name: Issue a token
      shell: umask 077; od -An -N8 -tx1 /dev/urandom | tr -d ' \n' >{{ leader_token_path | quote }}
      args:
        creates: "{{ leader_token_path }}"

    - name: Read the token
      slurp: {src: "{{ leader_token_path }}"}
      register: leader_token
      no_log: true
