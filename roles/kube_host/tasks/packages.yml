# Installs kube_host_wanted. apt's lists are fetched only if something is missing.
- name: Learn the distribution
  setup: {gather_subset: [min]}
  when: ansible_facts.os_family is not defined

- name: Look for missing packages
  command:
    argv: "{{ ['dpkg-query', '--show', '--showformat=${db:Status-Status} ', '--'] + kube_host_wanted }}"
    expand_argument_vars: false
  check_mode: false
  changed_when: false
  failed_when: false
  register: kube_host_found
  when: ansible_facts.os_family == 'Debian'

# In check mode the lists are not fetched, and a new host's may lack the packages.
- name: Install packages with apt
  apt:
    name: "{{ kube_host_wanted }}"
    update_cache: true
    install_recommends: false
  ignore_errors: "{{ ansible_check_mode }}"
  when:
    - ansible_facts.os_family == 'Debian'
    - kube_host_found.stdout.split() | select('eq', 'installed') | list | length < kube_host_wanted | length

- name: Install packages
  package:
    name: "{{ kube_host_wanted }}"
  when: ansible_facts.os_family != 'Debian' and kube_host_wanted | length > 0
