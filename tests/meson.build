gtest_dep = dependency('gtest', required: get_option('tests'))
gmock_dep = dependency('gmock_main', required: get_option('tests'))
fftw_dep = dependency('fftw3', required: get_option('tests'))
if not (gtest_dep.found() and gmock_dep.found() and fftw_dep.found())
  subdir_done()
endif

test_include = include_directories('.')
quick_to_build = ['optimization=1']
support_dep = declare_dependency(
  link_with: static_library('test-support',
    'support/backends.cpp', 'support/checks.cpp', 'support/reference.cpp', 'support/reference_peaks.cpp',
    'support/pictures.cpp', 'support/signals.cpp',
    include_directories: [test_include, public_include],
    dependencies: [gtest_dep, fftw_dep],
    override_options: quick_to_build),
  include_directories: test_include,
  dependencies: [gtest_dep, fftw_dep, spectral_dep])

suites = {}
suites += {'lib': executable('lib-tests',
  'lib/fft_test.cpp', 'lib/frames_test.cpp', 'lib/peaks_test.cpp', 'lib/run_plan.cpp', 'lib/simd_test.cpp',
  'lib/tiles_test.cpp',
  cpp_args: simd_args,
  dependencies: [support_dep, gmock_dep, hwy_dep],
  override_options: quick_to_build)}
if have_cuda
  suites += {'kernels': executable('kernel-tests', 'lib/kernels_test.cpp',
    include_directories: private_include,
    link_with: [lowering, kernel_compiler],
    dependencies: [support_dep, gmock_dep],
    override_options: quick_to_build)}
endif

subdir('bench')
