step_sources += files('inverse.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('load.cuh', 'unfold.cuh', 'unfold.h')
