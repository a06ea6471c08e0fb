# In a folder of its own, which only the tests that want it put on the loader's path.
shared_module('cuda', 'defaults.cpp', 'driver.cpp',
  name_suffix: 'so.1',
  include_directories: private_include,
  dependencies: cuda_headers,
  override_options: ['optimization=0', 'unity=off'])
