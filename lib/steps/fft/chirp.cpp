#include "steps/fft/chirp.h"

#include <cstring>

#include "cpu/executable.h"
#include "steps/fft/fft.h"
#include "steps/fft/roots.h"

namespace spectral {

Chirp make_chirp(int length, int outputs, int padded) {
  Chirp result{padded, std::vector<Complex<float>>(length), std::vector<Complex<float>>(padded)};
  for (Int64 n = 0; n < length; ++n) {
    result.chirp[n] = root_of_unity(n * n, Int64{2} * length);
    const Complex<float> tap = conjugated(root_of_unity(n * n, Int64{2} * length, 1.0 / padded));
    result.kernel[(padded - n) % padded] = tap;
    if (n < outputs) result.kernel[n] = tap;
  }
  return result;
}

std::vector<Complex<float>> chirp_filter(const Chirp& chirp) {
  std::vector<Complex<float>> filter(chirp.padded);
  const cpu::Floats taps(2 * filter.size());
  std::memcpy(taps.get(), chirp.kernel.data(), sizeof(Complex<float>) * filter.size());
  cpu::make_kernel(TransformShape{chirp.padded, 1, 1})->run(nullptr, {taps.get(), 0}, {&filter[0].re, 0}, 1);
  return filter;
}

}  // namespace spectral
