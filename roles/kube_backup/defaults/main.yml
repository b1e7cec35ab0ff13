# The folder for backups with dated names.
kube_backup_folder: "{{ inventory_dir }}/backups"

# The file to write, instead of a dated one.
kube_backup_file: ""
