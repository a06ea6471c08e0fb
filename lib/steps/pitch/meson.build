step_sources += files('pitch.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('pitch.cuh', 'yin.h')
