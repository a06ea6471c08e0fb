python = import('python').find_installation()

# Meson's own choice under /usr/local is a folder that Debian's Python does not search.
python_folder = ''
foreach folder : run_command(python, '-c', 'import site; print(*site.getsitepackages(), sep=":")',
                             check: true).stdout().strip().split(':')
  if python_folder == '' and folder.startswith(get_option('prefix') / 'lib')
    python_folder = folder
  endif
endforeach
if python_folder == ''
  python_folder = get_option('prefix') / 'lib/python3/site-packages'
  meson.add_install_script('echo', 'Python finds the helper with: export PYTHONPATH=' + python_folder)
endif
install_data('cudaspectral.py', install_dir: python_folder)
