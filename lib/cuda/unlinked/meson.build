# A wheel links to no CUDA library, and so serves CUDA 12 and 13 alike. It needs only cuda.h: that of NVIDIA's wheel,
# or in a build without isolation the toolkit's.
cuda_h_folders = run_command(python, '-c', 'import sys; print(*sys.path, sep="\\n")', check: true).stdout().split('\n')
candidates = []
foreach folder : cuda_h_folders
  candidates += fs.is_absolute(folder) ? [folder / 'nvidia/cuda_runtime/include'] : []
endforeach
have_cuda = false
foreach folder : candidates + ['/usr/local/cuda/include']
  if not have_cuda and not get_option('cuda').disabled() and fs.is_file(folder / 'cuda.h')
    have_cuda = true
    cuda_headers = declare_dependency(include_directories: '.', compile_args: ['-isystem', folder])
  endif
endforeach
assert(have_cuda or not get_option('cuda').enabled(), 'The CUDA back end needs cuda.h: install nvidia-cuda-runtime-cu12')

cuda_dirs = []
nvrtc_dep = []
cufft_dep = declare_dependency(sources: files('libraries.cpp'))
