# These need neither the extension nor the other files.
gstreamer_helpers = files('cudaspectral/__init__.py', 'cudaspectral/_axis.py', 'cudaspectral/_tensor.py')

if is_wheel
  subdir('native')
  python.install_sources(gstreamer_helpers,
    'cudaspectral/_arrays.py', 'cudaspectral/_chain.py', 'cudaspectral/_convolution.py', 'cudaspectral/_forms.py',
    'cudaspectral/_kaldi.py',
    'cudaspectral/_librosa.py', 'cudaspectral/_peaks.py', 'cudaspectral/_recipe.py', 'cudaspectral/_rows.py',
    'cudaspectral/_scipy.py', 'cudaspectral/_settings.py', 'cudaspectral/_steps.py', 'cudaspectral/_stream.py',
    'cudaspectral/_windows.py', 'cudaspectral/py.typed', 'cudaspectral/ray.py',
    subdir: 'cudaspectral')
  custom_target('_steps.pyi',
    input: ['write_stubs.py', extension, 'cudaspectral/_settings.py'],
    output: '_steps.pyi',
    command: [python, '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: python.get_install_dir() / 'cudaspectral')
  subdir_done()
endif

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
install_data(gstreamer_helpers, install_dir: python_folder / 'cudaspectral')
