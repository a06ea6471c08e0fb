step_sources += files('accumulator.cpp', 'average.cpp', 'joining.cpp', 'median.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('fold.cuh', 'fold.h', 'median.h')
