gtest_dep = dependency('gtest', required: get_option('tests'))
gmock_dep = dependency('gmock_main', required: get_option('tests'))
fftw_dep = dependency('fftw3', required: get_option('tests'))
if not (gtest_dep.found() and gmock_dep.found() and fftw_dep.found())
  subdir_done()
endif

test_include = include_directories('.')
quick_to_build = in_dozens + ['optimization=0']
support_dep = declare_dependency(
  link_with: static_library('test-support',
    'support/backends.cpp', 'support/checks.cpp', 'support/reference.cpp', 'support/reference_peaks.cpp',
    'support/pictures.cpp', 'support/signals.cpp',
    include_directories: [test_include, public_include],
    dependencies: [gtest_dep, fftw_dep],
    override_options: in_dozens + ['optimization=1']),
  include_directories: test_include,
  dependencies: [gtest_dep, fftw_dep, spectral_dep])

subdir('lib')
subdir('elements')

suites = {}
suites += {'lib': executable('lib-tests', lib_tests,
  cpp_args: simd_args,
  dependencies: [support_dep, gmock_dep, hwy_dep],
  override_options: quick_to_build)}
suites += {'state': executable('state-tests', 'lib/state_test.cpp',
  include_directories: private_include,
  link_with: library_parts,
  dependencies: [support_dep, gmock_dep, library_deps],
  override_options: quick_to_build)}
if have_cuda
  subdir('mock')
  suites += {'kernels': executable('kernel-tests',
    'lib/kernel_kinds.cpp', 'lib/kernel_kinds_test.cpp', 'lib/kernels_test.cpp', 'lib/routines_test.cpp',
    'lib/slices_test.cpp', 'lib/target_test.cpp',
    include_directories: private_include,
    link_with: [library_parts, kernel_compiler],
    dependencies: [support_dep, gmock_dep, library_deps],
    override_options: quick_to_build)}
endif

gst_test_deps = [gst_audio_dep, gst_video_dep]
foreach name : ['app', 'check', 'controller']
  gst_test_deps += dependency('gstreamer-@0@-1.0'.format(name), include_type: 'system')
endforeach
elements_dep = declare_dependency(
  link_with: static_library('element-support',
    'elements/branch.cpp', 'elements/chain.cpp', 'elements/launch.cpp', 'elements/video.cpp',
    include_directories: plugin_include,
    dependencies: [support_dep, gst_test_deps],
    override_options: quick_to_build),
  include_directories: plugin_include,
  dependencies: [support_dep, gst_test_deps])
suites += {'elements': executable('element-tests', element_tests,
  dependencies: [elements_dep, gmock_dep],
  override_options: quick_to_build)}
if have_cuda
  suites += {'faults': executable('fault-tests', 'elements/fault_test.cpp',
    dependencies: [elements_dep, gmock_dep, dl_dep],
    export_dynamic: true,
    override_options: quick_to_build)}
endif

# Each shard of each suite writes a report, which tests/run adds up.
test_env = environment({'GST_REGISTRY': meson.current_build_dir() / 'registry.bin'})
test_env.prepend('GST_PLUGIN_PATH', meson.project_build_root() / 'plugins')
reports = meson.current_build_dir() / 'reports'
pytest = find_program('pytest-3', 'pytest', required: get_option('tests'))
env_program = find_program('env')
# One for each core, from 2 to 16.
shards = run_command('nproc', check: true).stdout().to_int()
shards = shards < 2 ? 2 : shards
shards = shards > 16 ? 16 : shards
foreach shard : range(shards)
  in_shard = ['GTEST_TOTAL_SHARDS=@0@'.format(shards), 'GTEST_SHARD_INDEX=@0@'.format(shard)]
  foreach name, program : suites
    test('@0@-@1@'.format(name, shard), env_program,
      args: [in_shard, program, '--gtest_brief=1', '--gtest_output=xml:@0@/@1@-@2@.xml'.format(reports, name, shard)],
      env: test_env, depends: plugin, timeout: 1200, priority: name == 'kernels' ? -1 : 0)
  endforeach
  if pytest.found()
    test('recipes', pytest,
      args: ['-q', '-p', 'no:cacheprovider', '--junitxml', reports / 'recipes-@0@.xml'.format(shard),
             meson.current_source_dir() / 'recipes', '--shard=@0@/@1@'.format(shard, shards)],
      env: test_env, depends: [plugin, command], timeout: 1200, priority: 1)
  endif
endforeach

subdir('bench')
