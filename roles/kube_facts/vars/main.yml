# Sorted, so that two runs that start together meet at the same lock.
kube_facts_first: >-
  {{ (kube_control_planes | sort + [kube_facts_leaving] | select('in', kube_workers) | list) | unique | list }}
kube_facts_answers: >-
  {{ kube_facts_asked.results + ansible_play_batch | map('extract', hostvars, ['kube_facts_own', 'results']) | flatten(1) }}
kube_facts_members: "{{ kube_facts_answers | selectattr('machine', 'defined') | selectattr('machine.member') | list }}"
