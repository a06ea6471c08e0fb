step_sources += files('register.cpp')
kernel_files += files('passes.h')
