nanobind = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])', check: true).stdout().strip()
nanobind_dep = declare_dependency(
  compile_args: ['-isystem', nanobind / 'include', '-isystem', nanobind / 'ext/robin_map/include',
                 '-DNB_DOMAIN=cudaspectral', '-DNB_COMPACT_ASSERTIONS'],
  dependencies: python.dependency(include_type: 'system'))
nanobind_library = static_library('nanobind', nanobind / 'src/nb_combined.cpp',
  cpp_args: ['-w', '-fno-strict-aliasing'],
  dependencies: nanobind_dep,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['optimization=s'],
  pic: true)

# libspectral is linked in and not exported, so a process may also load the plugin, with a libspectral of any version.
extension = python.extension_module('_native',
  'array_inverse.cpp', 'array_plan.cpp', 'array_stream.cpp', 'lane.cpp', 'module.cpp', 'recipes.cpp', 'steps.cpp',
  library_entry,
  cpp_args: library_entry_args,
  include_directories: [private_include, '..'],
  link_with: [library_parts, nanobind_library],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  dependencies: [nanobind_dep, library_deps],
  override_options: plain_options,
  install: true,
  subdir: 'cudaspectral')
