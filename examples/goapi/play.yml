- hosts: all
  gather_facts: false
  tasks:
    - name: Count
      count_lines: {path: "{{ playbook_dir }}/play.yml"}
      register: counted
    - name: Tell
      debug: {msg: "the playbook has {{ counted.lines }} lines"}
