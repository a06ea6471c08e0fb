step_sources += files('peaks.cpp', 'table.cpp')
simd_sources += files('cpu.cpp', 'cpu_correlation.cpp')
kernel_files += files('correlation.cuh', 'correlation_rules.h', 'keys.cuh', 'local_floor.h',
  'peaks.cuh', 'plateau.h',
  'prominence.h', 'ranking.cuh', 'rules.h', 'search_global.cuh', 'search_long.cuh', 'search_many.cuh',
  'search_one.cuh', 'segments.cuh', 'upsampling.h', 'workspace.h')
