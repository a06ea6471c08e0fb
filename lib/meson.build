public_include = include_directories('include')
private_include = [public_include, include_directories('.')]
dl_dep = dependency('dl')
fs = import('fs')

exports = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

# Each step's folder adds to these: plain sources, those that Highway compiles for each instruction set, and the
# headers of its kernels.
sources = files(
  'core/compiled_recipe.cpp', 'core/description.cpp', 'core/frame_type.cpp', 'core/geometry.cpp', 'core/lower.cpp',
  'core/pass.cpp', 'core/pass_runner.cpp', 'core/plan.cpp', 'core/steps.cpp', 'core/window.cpp',
  'cpu/crew.cpp', 'cpu/executable.cpp', 'cpu/threads.cpp',
  'drawing/painter.cpp',
  'files/npy.cpp', 'files/picture.cpp', 'files/resample.cpp', 'files/sound.cpp', 'files/table.cpp',
  'stream/backend_chooser.cpp', 'stream/background.cpp', 'stream/batch.cpp', 'stream/blocks.cpp',
  'stream/byte_history.cpp', 'stream/caller_stream.cpp', 'stream/carry.cpp', 'stream/consumers.cpp',
  'stream/executor.cpp', 'stream/head.cpp', 'stream/intake.cpp',
  'stream/link.cpp', 'stream/node.cpp', 'stream/picture_queue.cpp', 'stream/streamed_recipe.cpp',
  'stream/pictures.cpp', 'stream/placement.cpp', 'stream/row_queue.cpp', 'stream/signal_queue.cpp',
  'stream/stream.cpp', 'stream/uploader.cpp', 'stream/workspace.cpp')
step_sources = []
simd_sources = []
kernel_files = files('include/spectral/choices.h', 'core/order_statistic.h', 'core/portable.h',
  'core/transform_shape.h', 'core/units.h',
  'drawing/strokes.cuh', 'drawing/strokes.h')

subdir('steps')
subdir('cuda')

# Vectors live in arrays and structs, which rules out the instruction sets whose vectors have no fixed size.
simd_args = ['-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)']
if host_machine.cpu_family() == 'aarch64'
  # Every such processor has NEON, so nothing is chosen at run time. Highway's NEON functions are marked as needing
  # AES, and inline only into code that is marked alike. No AES instruction is used.
  simd_args += ['-DHWY_COMPILE_ONLY_STATIC', '-march=armv8-a+crypto']
endif
hwy_dep = dependency('libhwy', version: '>= 1.0.3', required: false)
sndfile_dep = dependency('sndfile', required: false)
stb_dep = dependency('stb', include_type: 'system', required: false)
assert(hwy_dep.found() and sndfile_dep.found() and stb_dep.found(),
  'Highway 1.0.3, libsndfile and stb are needed. On Debian or Ubuntu: '
  + 'apt install pkg-config libhwy-dev libsndfile1-dev libstb-dev')
library_deps = [hwy_dep, dl_dep, dependency('threads'), sndfile_dep, stb_dep.partial_dependency(compile_args: true)]

# The tests link these too, to reach what the library does not export.
library_parts = []
plain_options = in_dozens + (get_option('optimization') == '3' ? ['optimization=2'] : [])
foreach name, part : {'core': [sources, plain_options], 'steps': [step_sources, plain_options], 'simd': [simd_sources, []]}
  library_parts += static_library('spectral-' + name, part[0],
    cpp_args: simd_args,
    include_directories: private_include,
    dependencies: library_deps,
    gnu_symbol_visibility: 'inlineshidden',
    override_options: part[1],
    pic: true)
endforeach

# What a process has once for each copy of the library.
library_entry = files('core/cuda_module.cpp', 'core/logging.cpp')
library_entry_args = '-DSPECTRAL_CUDA_MODULE="@0@"'.format(have_cuda ? 'lib' + cuda_module_name + '.so' : '')

# Built here, as the library looks for it beside itself.
if have_cuda
  shared_module(cuda_module_name, cuda_sources,
    include_directories: private_include,
    link_with: kernel_compiler,
    link_args: exports,
    install_rpath: ':'.join(cuda_dirs),
    dependencies: [cuda_headers, cufft_dep, dl_dep],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: plain_options,
    install: true,
    install_dir: is_wheel ? python.get_install_dir() / 'cudaspectral' : get_option('libdir'))
endif
if is_wheel
  subdir_done()
endif

spectral = shared_library('spectral', library_entry,
  cpp_args: library_entry_args,
  include_directories: private_include,
  link_whole: library_parts,
  link_args: exports,
  dependencies: library_deps,
  gnu_symbol_visibility: 'inlineshidden',
  soversion: 1,  # Rises when a release changes the layout of a public struct.
  install: true)

spectral_dep = declare_dependency(link_with: spectral, include_directories: public_include)
install_subdir('include/spectral', exclude_files: 'require.h', install_dir: get_option('includedir'))
install_headers('steps/all.h', subdir: 'spectral/steps')
foreach folder : step_folders
  install_headers('steps' / folder / 'settings.h', subdir: 'spectral/steps' / folder)
endforeach
meson.override_dependency('spectral', spectral_dep)
pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'spectral', description: 'FFTs of overlapped frames and tiles, on a GPU or with SIMD',
  libraries: ['${linkflags}', '-lspectral'],
  extra_cflags: '-I${headerdir}',
  variables: {'linkflags': '-L${libdir}', 'headerdir': '${includedir}'},
  uninstalled_variables: {'headerdir': meson.current_source_dir() / 'include'},
  unescaped_uninstalled_variables: {'linkflags': '"-L@0@" "-Wl,-rpath,@0@"'.format(meson.current_build_dir())})
