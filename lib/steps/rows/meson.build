step_sources += files('rows.cpp')
