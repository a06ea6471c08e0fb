step_sources += files('filter.cpp', 'noise_meter.cpp', 'response.cpp', 'tile_passes.cpp', 'tile_wiener.cpp', 'tracker.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('filter.cuh', 'gains.h', 'noise_level.h', 'tile_stack.h', 'tracking.h', 'white_level.h')
