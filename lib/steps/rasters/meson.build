step_sources += files('rasters.cpp')
simd_sources += files('cpu.cpp')
kernel_files += files('coding.h', 'raster.h', 'warp.h')
