// The kernels that a user of cuFFT would write. The geometry comes before this text, as constants: see Cut.

__device__ inline float cut_value(const void* input, const float* window, unsigned row, unsigned at) {
  const unsigned x = at % kFftWidth;
  const size_t from = (size_t{row / kColumns} * kStep + at / kFftWidth) * kStride + row % kColumns * kStep + x;
  if (kBytes) return static_cast<const unsigned char*>(input)[from] * (1 / 255.0F);
  return x < kWidth ? static_cast<const float*>(input)[from] * window[x] : 0;
}

#ifdef __CUDACC_RDC__

__device__ float load_real(void* input, unsigned long long offset, void* window, void*) {
  const unsigned at = offset;
  return cut_value(input, static_cast<float*>(window), at / kFloats, at % kFloats);
}

__device__ float2 load_complex(void* input, unsigned long long offset, void* window, void*) {
  return {load_real(input, 2 * offset, window, nullptr), load_real(input, 2 * offset + 1, window, nullptr)};
}

#else

// Four floats a thread.
extern "C" __global__ void stage(const void* input, const float* window, float4* staged) {
  const unsigned quad = blockIdx.x * blockDim.x + threadIdx.x;
  if (4 * quad >= kRows * kFloats) return;
  const unsigned row = 4 * quad / kFloats;
  const unsigned at = 4 * quad % kFloats;
  if (kBytes && kWidth % 4 == 0 && kStep % 4 == 0 && kStride % 4 == 0) {
    const unsigned from = (row / kColumns * kStep + at / kWidth) * kStride + row % kColumns * kStep + at % kWidth;
    const uchar4 pixels = static_cast<const uchar4*>(input)[from / 4];
    constexpr float kScale = 1 / 255.0F;
    staged[quad] = {pixels.x * kScale, pixels.y * kScale, pixels.z * kScale, pixels.w * kScale};
    return;
  }
  const auto value = [&](unsigned part) {
    if (kFloats % 4 == 0) return cut_value(input, window, row, at + part);
    const unsigned index = min(4 * quad + part, kRows * kFloats - 1);
    return cut_value(input, window, index / kFloats, index % kFloats);
  };
  staged[quad] = {value(0), value(1), value(2), value(3)};
}

// A warp a row. Powers are not negative, so they order as their bits do.
extern "C" __global__ void strongest_bin(const float2* spectra, float* bins) {
  const unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row >= kRows) return;
  unsigned long long best = 0;
#pragma unroll 8
  for (unsigned bin = threadIdx.x % 32; bin < kBins; bin += 32) {
    const float2 value = spectra[size_t{row} * kBins + bin];
    best =
        max(best, static_cast<unsigned long long>(__float_as_uint(value.x * value.x + value.y * value.y)) << 32 | bin);
  }
  for (int distance = 1; distance < 32; distance *= 2) best = max(best, __shfl_xor_sync(~0U, best, distance));
  if (threadIdx.x % 32 == 0) bins[row] = static_cast<unsigned>(best);
}

// A Wiener gain, with the scale that the inverse transform lacks.
extern "C" __global__ void multiply(float2* spectra, const float* noise) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= kRows * kBins) return;
  const float2 bin = spectra[at];
  const float gain = fmaxf(0, 1 - __fdividef(*noise, bin.x * bin.x + bin.y * bin.y)) * (1.0F / kFloats);
  spectra[at] = {bin.x * gain, bin.y * gain};
}

// An element of the input a thread, up to the last that a row covers.
extern "C" __global__ void overlap_add(const float* rows, const float* window, void* output) {
  constexpr unsigned kLine = kBytes ? kStride : (kColumns - 1) * kStep + kWidth;
  constexpr unsigned kHeight = kFloats / kFftWidth;
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned x = at % kLine;
  const unsigned y = at / kLine;
  float sum = 0;
  float weights = 0;
#pragma unroll
  for (unsigned up = 0; up * kStep < kHeight; ++up) {
#pragma unroll
    for (unsigned back = 0; back * kStep < kWidth; ++back) {
      const unsigned line = y / kStep - up;
      const unsigned column = x / kStep - back;
      const unsigned row_x = x - column * kStep;
      const unsigned row_y = y - line * kStep;
      if (line >= kRows / kColumns || column >= kColumns || row_x >= kWidth || row_y >= kHeight) continue;
      const float weight = kBytes ? 1 : window[row_x];
      sum += weight * rows[size_t{line * kColumns + column} * kFloats + row_y * kFftWidth + row_x];
      weights += weight * weight;
    }
  }
  if (weights > 0 && kBytes) static_cast<unsigned char*>(output)[at] = __float2int_rn(255 * __saturatef(sum / weights));
  if (weights > 0 && !kBytes) static_cast<float*>(output)[at] = sum / weights;
}

// A thread sums one bin of 64 rows.
extern "C" __global__ void mean_power(const float2* spectra, float* means) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
#pragma unroll 8
  for (unsigned row = thread / kBins * 64; row < min(kRows, thread / kBins * 64 + 64); ++row) {
    const float2 bin = spectra[size_t{row} * kBins + thread % kBins];
    sum += bin.x * bin.x + bin.y * bin.y;
  }
  atomicAdd(means + thread % kBins, sum);
}

extern "C" __global__ void cross(const float2* spectra, const float2* reference, float2* products) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= kRows * kBins) return;
  const float2 a = spectra[at];
  const float2 b = reference[at];
  products[at] = {a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y};
}

// A warp a row, of values that are not negative.
extern "C" __global__ void highest_value(const float* rows, float* positions) {
  const unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row >= kRows) return;
  unsigned long long best = 0;
#pragma unroll 8
  for (unsigned at = threadIdx.x % 32; at < kFloats; at += 32)
    best = max(best, static_cast<unsigned long long>(__float_as_uint(rows[size_t{row} * kFloats + at])) << 32 | at);
  for (int distance = 1; distance < 32; distance *= 2) best = max(best, __shfl_xor_sync(~0U, best, distance));
  if (threadIdx.x % 32 == 0) positions[row] = static_cast<unsigned>(best);
}

// Displaces the cache's contents with clean lines. The zeros never add up to anything.
extern "C" __global__ void read_zeros(uint4* zeros) {
  if (zeros[blockIdx.x * blockDim.x + threadIdx.x].x != 0) zeros->y = 1;
}

#endif
