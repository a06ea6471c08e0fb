step_sources += files('filter.cpp', 'tracker.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('filter.cuh', 'gains.h', 'tracking.h')
