// The part of cuFFT that the back end calls, for a build without its header. libraries.cpp passes the calls on.
#pragma once

#include <cuda.h>

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming)
enum cufftResult : int { CUFFT_SUCCESS = 0, CUFFT_ALLOC_FAILED = 2 };
enum cufftType : int { CUFFT_R2C = 0x2a };
using cufftHandle = int;
using cufftReal = float;
struct cufftComplex;

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* sizes, long long* in_sizes, long long in_stride,
                                long long in_distance, long long* out_sizes, long long out_stride,
                                long long out_distance, cufftType type, long long batch, std::size_t* work_bytes);
cufftResult cufftSetWorkArea(cufftHandle plan, void* area);
cufftResult cufftSetStream(cufftHandle plan, CUstream stream);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* in, cufftComplex* out);
// NOLINTEND(readability-identifier-naming)
