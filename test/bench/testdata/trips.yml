# Repeats one kind of task, so that its round trips can be counted.
- hosts: fleet
  gather_facts: false
  tasks:
    - file: {path: "{{ root }}", state: directory}
    - copy: {content: same, dest: "{{ root }}/same"}
    - copy: {content: new, dest: "{{ root }}/changing-{{ kind }}"}
    - command: "true"
      loop: "{{ range(20 if kind == 'command' else 0) | list }}"
    - copy: {content: same, dest: "{{ root }}/same"}
      loop: "{{ range(20 if kind == 'unchanged' else 0) | list }}"
    - copy: {content: "{{ item }}", dest: "{{ root }}/changing-{{ kind }}"}
      loop: "{{ range(20 if kind == 'changed' else 0) | list }}"
