step_sources += files('bands.cpp', 'banks.cpp')
