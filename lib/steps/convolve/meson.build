step_sources += files('accumulator.cpp', 'convolve.cpp', 'convolver.cpp', 'routing.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('passes.h')
