public_include = include_directories('include')
private_include = [public_include, include_directories('.')]
dl_dep = dependency('dl')

exports = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

subdir('cuda')

# Vectors live in arrays and structs, which rules out the instruction sets whose vectors have no fixed size.
simd_args = ['-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)']
if host_machine.cpu_family() == 'aarch64'
  # Every such processor has NEON, so nothing is chosen at run time. Highway's NEON functions are marked as needing
  # AES, and inline only into code that is marked alike. No AES instruction is used.
  simd_args += ['-DHWY_COMPILE_ONLY_STATIC', '-march=armv8-a+crypto']
endif
hwy_dep = dependency('libhwy', version: '>= 1.0.3')

# The tests link this too, to reach what the library does not export.
lowering = static_library('spectral-lowering',
  'core/geometry.cpp', 'core/lower.cpp', 'core/window.cpp',
  'steps/fft/fft.cpp', 'steps/frames/frames.cpp', 'steps/peaks/peaks.cpp', 'steps/tiles/tiles.cpp',
  'steps/filter/filter.cpp', 'steps/inverse/inverse.cpp',
  'steps/average/average.cpp', 'steps/bands/bands.cpp', 'steps/correlate/correlate.cpp',
  include_directories: private_include,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: in_dozens,
  pic: true)

spectral = shared_library('spectral',
  'core/cuda_module.cpp', 'core/plan.cpp', 'cpu/executable.cpp', 'cpu/mergers.cpp', 'cpu/threads.cpp',
  'steps/fft/cpu_bins.cpp', 'steps/fft/cpu_sizes.cpp', 'steps/fft/cpu_transform.cpp',
  'steps/frames/cpu.cpp', 'steps/peaks/cpu.cpp', 'steps/tiles/cpu.cpp',
  'steps/filter/cpu.cpp', 'steps/inverse/cpu.cpp', 'steps/average/averaging.cpp', 'steps/average/cpu.cpp',
  'steps/bands/cpu.cpp', 'steps/correlate/cpu.cpp', 'steps/surface/cpu.cpp',
  'steps/overlap_add/cpu.cpp', 'steps/overlap_add/picture.cpp', 'steps/overlap_add/signal.cpp',
  cpp_args: simd_args + ['-DSPECTRAL_CUDA_MODULE="@0@"'.format(have_cuda ? 'lib' + cuda_module_name + '.so' : '')],
  include_directories: private_include,
  link_whole: lowering,
  link_args: exports,
  dependencies: [hwy_dep, dl_dep, dependency('threads')],
  gnu_symbol_visibility: 'inlineshidden',
  soversion: 1,  # Rises when a release changes the layout of a public struct.
  install: true)

# Built here, as the library looks for it beside itself.
if have_cuda
  shared_module(cuda_module_name, cuda_sources,
    include_directories: private_include,
    link_with: kernel_compiler,
    link_args: exports,
    install_rpath: ':'.join(cuda_dirs),
    dependencies: [cuda_headers, cufft_dep, dl_dep],
    gnu_symbol_visibility: 'inlineshidden',
    install: true)
endif

spectral_dep = declare_dependency(link_with: spectral, include_directories: public_include)
install_subdir('include/spectral', exclude_files: ['mel_scale.h', 'require.h'], install_dir: get_option('includedir'))
meson.override_dependency('spectral', spectral_dep)
pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'spectral', description: 'FFTs of overlapped frames and tiles, on a GPU or with SIMD',
  libraries: ['${linkflags}', '-lspectral'],
  extra_cflags: '-I${headerdir}',
  variables: {'linkflags': '-L${libdir}', 'headerdir': '${includedir}'},
  uninstalled_variables: {'headerdir': meson.current_source_dir() / 'include'},
  unescaped_uninstalled_variables: {'linkflags': '"-L@0@" "-Wl,-rpath,@0@"'.format(meson.current_build_dir())})
