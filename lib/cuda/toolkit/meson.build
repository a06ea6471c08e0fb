# Kernels are compiled at run time by NVRTC. nvcc only shows where the toolkit is, and device-links static cuFFT.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
if have_cuda
  cuda_root = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  cuda_dirs = [cuda_root / 'lib64', cuda_root / 'lib']
  cuda_headers = declare_dependency(compile_args: cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include'])
  # NVRTC reads C++20 from CUDA 12 on.
  have_cuda = cpp.compiles('#include <cuda.h>\nstatic_assert(CUDA_VERSION >= 12000);',
    dependencies: cuda_headers, name: 'CUDA 12 or later')
  assert(have_cuda or not get_option('cuda').enabled(), 'The CUDA back end needs CUDA 12 or later')
endif
if not have_cuda
  subdir_done()
endif

nvrtc_dep = cpp.find_library('nvrtc', dirs: cuda_dirs)
cufft_archive = ''
foreach folder : cuda_dirs
  if fs.is_file(folder / 'libcufft_static.a')
    cufft_archive = folder / 'libcufft_static.a'
  endif
endforeach
static_cufft = get_option('cufft') != 'shared' and cufft_archive != ''
assert(static_cufft or get_option('cufft') != 'static', 'cufft=static, but the toolkit has no libcufft_static.a')
cudart_dep = [cpp.find_library('cudart_static', dirs: cuda_dirs), dependency('threads'), dl_dep, cpp.find_library('rt')]
if static_cufft
  # The archive's kernels are relocatable, and run only on the architectures that they are linked for. A Jetson
  # does not run the code of its major architecture, so the minor ones count too.
  cufft_device_code = custom_target('cufft_device_code.o',
    output: 'cufft_device_code.o',
    command: [nvcc, '-dlink', '-arch=all', '-Xcompiler=-fPIC', cufft_archive, '-o', '@OUTPUT@'])
  cufft_dep = declare_dependency(sources: cufft_device_code,
    dependencies: [cpp.find_library('cufft_static', dirs: cuda_dirs), cpp.find_library('culibos', dirs: cuda_dirs), cudart_dep])
else
  cufft_dep = cpp.find_library('cufft', dirs: cuda_dirs)
endif
