step_sources += files('filter_bank.cpp', 'slices.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('band_rules.h', 'filter_bank.cuh', 'slices.cuh')
