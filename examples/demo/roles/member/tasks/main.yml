- tags: join
  when: inventory_hostname != leader
  vars:
    member_leader_dir: "{{ hostvars[leader].node_dir }}"
  block:
    - name: Write the join configuration
      template: {src: join.conf.j2, dest: "{{ node_dir }}/join.conf", mode: "0600"}
      no_log: true
      notify: Note the join

    - name: Show the token to the leader
      command: grep -qFf {{ (member_leader_dir ~ '/token') | quote }} {{ (node_dir ~ '/join.conf') | quote }}
      changed_when: false

    - name: Enter the leader's list
      lineinfile: {path: "{{ member_leader_dir }}/members", line: "{{ inventory_hostname }}", create: true, mode: "0600"}
      delegate_to: "{{ leader }}"
      throttle: 1

- tags: status
  when: inventory_hostname == leader
  block:
    - name: Read the list
      command: cat {{ (node_dir ~ '/members') | quote }}
      register: member_list
      changed_when: false

    - name: Print the members
      debug:
        msg: "{{ leader }} leads {{ member_list.stdout_lines | join(', ') }}"
