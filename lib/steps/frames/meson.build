step_sources += files('frames.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('load.cuh', 'samples.h')
