step_sources += files('accumulator.cpp', 'average.cpp', 'joining.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('fold.cuh', 'fold.h')
