step_sources += files('accumulator.cpp', 'crossfade.cpp', 'overlap_add.cpp', 'picture.cpp', 'signal.cpp',
  'signal_rebuilder.cpp', 'synthesis.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('overlap_add.cuh', 'sums.h')
