step_sources += files('denoise.cpp', 'motion_search.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('headroom.h', 'lapped.inc', 'motion.cuh', 'motion.h', 'patch.cuh', 'patches.h', 'rules.inc')
