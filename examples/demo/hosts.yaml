# Four hosts on this machine. Each keeps its files in a folder of its own.
nodes:
  vars:
    ansible_connection: local
    node_dir: "{{ playbook_dir }}/scratch/{{ inventory_hostname }}"
  hosts:
    node[1:4]:
