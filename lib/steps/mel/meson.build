step_sources += files('mel.cpp')
