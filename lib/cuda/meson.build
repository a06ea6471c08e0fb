# Either sets have_cuda, cuda_headers, cuda_dirs, nvrtc_dep and cufft_dep.
subdir(is_wheel ? 'unlinked' : 'toolkit')
if not have_cuda
  subdir_done()
endif

embed = find_program('embed.py')
kernel_headers = custom_target('kernel_headers.cpp',
  input: kernel_files + files('fragment.cuh', 'fused.cuh', 'gather.cuh', 'launch.h', 'per_frame.cuh', 'store.cuh',
    'survey.cuh', 'team.cuh'),
  output: 'kernel_headers.cpp',
  command: [embed, '@OUTPUT@', meson.current_source_dir() / '..', '@INPUT@'])

# All that turns a program into GPU code. It needs no GPU, and the tests link it too.
kernel_compiler = static_library('spectral-kernels',
  kernel_headers, 'chain_source.cpp', 'compiler.cpp', 'disk_cache.cpp', 'kernel_source.cpp', 'nvrtc_api.cpp',
  'target.cpp',
  include_directories: private_include,
  dependencies: [cuda_headers, nvrtc_dep, dl_dep],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: in_dozens,
  pic: true)

# The module shares the library's private types, so its name carries the version.
cuda_module_name = 'spectral-cuda-' + meson.project_version()
cuda_sources = files('context.cpp', 'cufft_batch.cpp', 'driver.cpp', 'kernel.cpp', 'module.cpp', 'staged.cpp')
