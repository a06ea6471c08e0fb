#include "bench/fftw_peer.h"

#include <algorithm>

namespace spectral::bench {
namespace {

template <class Element>
inline __attribute__((always_inline)) void stage_lines(const Element* __restrict from, const Cut& cut,
                                                       const float* __restrict window, float* __restrict to) {
  for (int y = 0; y < cut.height; ++y, from += cut.stride, to += cut.fft_width) {
    // In eights, so that the shortest lines are vectorised too.
    int x = 0;
    for (; x + 8 <= cut.width; x += 8) {
      int wide[8];
      for (int at = 0; at < 8 && sizeof(Element) == 1; ++at) wide[at] = from[x + at];
      for (int at = 0; at < 8; ++at)
        to[x + at] = (sizeof(Element) == 1 ? static_cast<float>(wide[at]) : from[x + at]) * window[x + at];
    }
    for (; x < cut.width; ++x) to[x] = from[x] * window[x];
  }
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
void stage(const Workload& workload, int first, int count, float* to) {
  const Cut cut = workload.cut;
  for (int row = first; row < first + count; ++row, to += cut.floats()) {
    if (cut.bytes) {
      stage_lines(workload.input.data() + cut.start(row), cut, workload.window.data(), to);
    } else {
      stage_lines(reinterpret_cast<const float*>(workload.input.data()) + cut.start(row), cut, workload.window.data(),
                  to);
    }
  }
}

}  // namespace

FftwPeer::FftwPeer(const Workload& workload, unsigned rigour)
    : workload_(workload),
      batch_(std::max(1, 2048 / workload.cut.floats())),
      pitch_((workload.cut.bins() + std::int64_t{7}) / 8 * 16),
      staged_(allocate(std::size_t{1} * batch_ * workload.cut.floats())),
      result_(allocate((workload.cut.rows + batch_) * pitch_)) {
  const Cut& cut = workload.cut;
  const std::vector<int> shape = cut.shape();
  const auto rank = static_cast<int>(shape.size());
  const auto distance = static_cast<int>(pitch_ / 2);
  auto* const out = reinterpret_cast<fftwf_complex*>(result_.get());
  plan_.reset(cut.iq ? fftwf_plan_many_dft(rank, shape.data(), batch_, reinterpret_cast<fftwf_complex*>(staged_.get()),
                                           nullptr, 1, cut.bins(), out, nullptr, 1, distance, FFTW_FORWARD, rigour)
                     : fftwf_plan_many_dft_r2c(rank, shape.data(), batch_, staged_.get(), nullptr, 1, cut.floats(), out,
                                               nullptr, 1, distance, rigour));
  std::fill_n(staged_.get(), batch_ * cut.floats(), 0.0F);
  std::fill_n(result_.get(), cut.rows * pitch_, 0.0F);
}

void FftwPeer::run() const {
  const Cut& cut = workload_.cut;
  for (int first = 0; first < cut.rows; first += batch_) {
    stage(workload_, first, std::min(batch_, cut.rows - first), staged_.get());
    auto* const out = reinterpret_cast<fftwf_complex*>(result_.get() + first * pitch_);
    if (cut.iq) {
      fftwf_execute_dft(plan_.get(), reinterpret_cast<fftwf_complex*>(staged_.get()), out);
    } else {
      fftwf_execute_dft_r2c(plan_.get(), staged_.get(), out);
    }
  }
}

void FftwPeer::check() const {
  workload_.check_spectra("FFTW", [&](std::int64_t row, std::span<float> floats) {
    std::copy_n(result_.get() + row * pitch_, floats.size(), floats.begin());
  });
}

}  // namespace spectral::bench
