step_sources += files('correlate.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('cross.h', 'load.cuh')
