- name: Found the cluster
  import_tasks: init.yml

- name: Join the other control planes
  import_tasks: join.yml
