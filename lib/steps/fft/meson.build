step_sources += files('fft.cpp', 'gpu_transform.cpp')
simd_sources += files('cpu_bins.cpp', 'cpu_sizes.cpp', 'cpu_transform.cpp')
kernel_files += files('again.cuh', 'bins.cuh', 'bins.h', 'butterflies.cuh', 'butterflies.inc', 'row_fft.cuh',
  'row_passes.h', 'tile_fft.cuh')
