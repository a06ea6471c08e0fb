step_sources += files('piv.cpp', 'velocimeter.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('background.h', 'validation.h')
