- name: facts
  description: Ask the hosts about their cluster
- name: backup
  description: Save and verify the backup
  needs: [facts]
