bench_sources = files('control.cpp', 'convolve.cpp', 'cpu.cpp', 'fftw_peer.cpp', 'jobs.cpp', 'main.cpp', 'processes.cpp', 'soak.cpp',
  'workload.cpp')
bench_deps = [elements_dep, hwy_dep, dependency('fftw3f')]
bench_args = simd_args + ['-DSPECTRAL_TESTS="@0@"'.format(meson.project_source_root() / 'tests')]
# cuFFT's callbacks by link-time optimisation, and the loading of the peers' kernels, need CUDA 12.8.
if have_cuda and cpp.has_header_symbol('cuda_runtime_api.h', 'cudaLibraryLoadData', dependencies: cuda_headers)
  bench_sources += files('answers.cpp', 'channels.cpp', 'cufft_peer.cpp', 'gpu.cpp', 'loops.cpp', 'sizes.cpp',
    'streams.cpp', 'sweep.cpp')
  bench_sources += custom_target('peer_kernels.cpp',
    input: 'peers.cuh',
    output: 'peer_kernels.cpp',
    command: [embed, '@OUTPUT@', meson.current_source_dir(), '@INPUT@'])
  bench_deps += [cuda_headers, cudart_dep, nvrtc_dep, cpp.find_library('cufft', dirs: cuda_dirs)]
  bench_args += '-DSPECTRAL_BENCH_GPU'
endif

bench = executable('bench', bench_sources,
  cpp_args: bench_args,
  include_directories: private_include,
  dependencies: bench_deps,
  override_options: in_dozens,
  build_by_default: false)
