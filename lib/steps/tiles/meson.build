step_sources += files('tiles.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('load.cuh', 'pixels.h')
