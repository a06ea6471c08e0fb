lib_tests = files(
  'average_test.cpp',
  'fft_test.cpp',
  'frames_test.cpp',
  'null_test.cpp',
  'peaks_test.cpp',
  'plateau_test.cpp',
  'run_plan.cpp',
  'simd_test.cpp',
  'stream_test.cpp',
  'threads_test.cpp',
  'tiles_test.cpp',
  'types_test.cpp',
)
