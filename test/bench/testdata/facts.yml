# Gives each host "size" facts, and then reads one of another host's, "repeats" times.
- hosts: fleet
  gather_facts: false
  tasks:
    - set_fact: {hardware: "{{ dict(range(size | int) | map('string') | zip(range(size | int))) }}"}
    - set_fact: {seen: "{{ hostvars['h' ~ ((index + item) % 200 + 1)].hardware['0'] }}"}
      loop: "{{ range(repeats | int) | list }}"
