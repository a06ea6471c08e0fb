executable('library_alone', 'library_alone.cpp', dependencies: spectral_dep)
executable('library_stream', 'library_stream.cpp', dependencies: spectral_dep)
executable('push_and_pull', 'push_and_pull.cpp',
  dependencies: [plugin_dep, dependency('gstreamer-app-1.0', include_type: 'system')])
# nvcc refuses a host compiler that is newer than itself, which matters to nothing but this example.
if (have_cuda and cpp.has_header_symbol('cuda.h', 'cuCtxCreate_v4', dependencies: cuda_headers)
    and run_command(nvcc, '-M', '-x', 'cu', '/dev/null', check: false).returncode() == 0)
  gst_flags = run_command('pkg-config', '--cflags-only-I', 'gstreamer-1.0', check: true).stdout().split()
  # As system headers, of which nvcc would otherwise warn at length.
  gst_flags = ' '.join(gst_flags).replace('-I/', '-isystem /').split()
  kernel_object = custom_target('own_kernel.o', input: 'own_kernel.cu', output: 'own_kernel.o',
    command: [nvcc, '-c', '@INPUT@', '-o', '@OUTPUT@', '-I', meson.project_source_root() / 'plugins/include', gst_flags])
  executable('own_kernel', kernel_object, link_language: 'cpp',
    dependencies: [plugin_dep, cudart_dep, cpp.find_library('cuda', dirs: cuda_dirs + [cuda_root / 'lib64/stubs'])])
endif
