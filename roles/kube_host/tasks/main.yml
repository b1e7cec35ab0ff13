- name: Install a node's packages
  import_tasks: packages.yml
  vars:
    kube_host_wanted: "{{ kube_host_packages }}"

- name: Load the kernel modules
  community.general.modprobe:
    name: "{{ item }}"
    persistent: present
  loop: "{{ kube_host_kernel_modules }}"

- name: Set the kernel's settings
  ansible.posix.sysctl:
    name: "{{ item.key }}"
    value: "{{ item.value }}"
    sysctl_file: /etc/sysctl.d/90-kubernetes.conf
    sysctl_set: true
  loop: "{{ kube_host_sysctls | dict2items }}"
  loop_control: {label: "{{ item.key }}"}

- name: Turn swap off
  when: kube_host_disable_swap | bool
  block:
    - name: Keep swap off after a boot
      replace:
        path: /etc/fstab
        regexp: '^([ \t]*[^#\s]\S*[ \t]+\S+[ \t]+swap[ \t].*)$'
        replace: '# \1'

    - name: List the swap in use
      command: tail -n +2 /proc/swaps
      check_mode: false
      changed_when: false
      register: kube_host_swap

    - name: Stop swapping
      command: swapoff -a
      when: kube_host_swap.stdout != ''
