project('gst-cudaspectral', 'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'b_ndebug=if-release', 'warning_level=2'])

cpp = meson.get_compiler('cpp')
# Members that a designated initializer leaves out take their defaults on purpose.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')

# Most of a build's time goes on system headers, so large targets are compiled a dozen files at a time.
in_dozens = ['unity=on', 'unity_size=12']
add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')

is_wheel = get_option('wheel')
python = import('python').find_installation(pure: false)

subdir('lib')
subdir('python')
if is_wheel
  summary({'CPU': true, 'CUDA': have_cuda}, section: 'Back ends', bool_yn: true)
  subdir_done()
endif
subdir('plugins')
subdir('tools')
if get_option('tests').enabled() or (get_option('tests').auto() and not meson.is_subproject())
  subdir('pipelines/apps')
  subdir('tests')
endif

cuda_summary = 'no: without a CUDA toolkit (12 or later), only the CPU back end is built'
if have_cuda
  cuda_summary = 'yes, with @0@ cuFFT'.format(static_cufft ? 'static' : 'shared')
endif
summary({'CPU': 'yes', 'CUDA': cuda_summary, 'Video in CUDA memory': have_gst_cuda ? 'yes' : 'no'}, section: 'Back ends')
summary({'cudaspectral': command_summary}, section: 'Command')
