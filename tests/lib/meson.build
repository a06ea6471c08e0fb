lib_tests = files(
  'fft_test.cpp',
  'frames_test.cpp',
  'peaks_test.cpp',
  'run_plan.cpp',
  'simd_test.cpp',
  'tiles_test.cpp',
)
