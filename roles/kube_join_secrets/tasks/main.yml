- name: Upload the certificates
  import_tasks: upload_certs.yml

- name: Make a bootstrap token
  import_tasks: token.yml

- name: Show the join commands
  import_tasks: show.yml
