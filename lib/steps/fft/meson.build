step_sources += files('chirp.cpp', 'fft.cpp', 'gpu_lines.cpp', 'gpu_matrix.cpp', 'gpu_transform.cpp')
simd_sources += files('cpu_bins.cpp', 'cpu_sizes.cpp', 'cpu_transform.cpp')
kernel_files += files('again.cuh', 'passband.h', 'bins.cuh', 'bins.h', 'butterflies.cuh', 'butterflies.inc', 'dense_load.cuh',
  'line_fft.cuh', 'line_plan.h', 'line_threads.cuh', 'matrix_columns.cuh', 'matrix_fft.cuh',
  'matrix_later_columns.cuh', 'matrix_lines.cuh', 'matrix_plan.h', 'row_fft.cuh', 'stockham.cuh', 'tile_fft.cuh')
