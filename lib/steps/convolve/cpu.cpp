// The passes of a convolution on the CPU. They do what the items do, for whole blocks and rows.
#include <algorithm>
#include <vector>

#include "steps/convolve/convolve.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/convolve/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class DepositPass final : public Pass<DepositArgs> {
 public:
  void run(const DepositArgs& args, void* /*stream*/) override {
    for (Int64 channel = 0; channel < args.channels; ++channel) {
      float* const line = args.lines + channel * args.line_pitch;
      if (args.from.data == nullptr) std::fill_n(line, args.samples, 0.0F);
      for (Int64 block = 0; args.from.data != nullptr && block < args.samples / args.block_size; ++block) {
        std::copy_n(args.from.data + block * args.from.block_pitch + channel * args.from.channel_pitch, args.block_size,
                    line + block * args.block_size);
      }
    }
  }
};

class ProductPass final : public Pass<ProductArgs> {
 public:
  void run(const ProductArgs& args, void* /*stream*/) override {
    for (Int64 row = 0; row < Int64{args.frames} * args.outputs; ++row) {
      terms_.clear();
      args.each_term(row, [&](const Complex<float>* spectrum, const Complex<float>* partition) {
        terms_.push_back({reinterpret_cast<const float*>(spectrum), reinterpret_cast<const float*>(partition)});
      });
      auto* const sums = reinterpret_cast<float*>(args.sums + row * args.bins);
      std::fill_n(sums, std::ptrdiff_t{2} * args.bins, 0.0F);
      for (std::size_t first = 0; first < terms_.size(); first += kTogether)
        add(std::span(terms_).subspan(first, std::min(kTogether, terms_.size() - first)), sums, args.bins);
    }
  }

 private:
  struct Term {
    const float* spectrum;
    const float* partition;
  };

  static constexpr std::size_t kTogether = 8;  // With more, the prefetcher loses track of their rows.

  // The products of like and of unlike parts are summed apart, and sorted out at the end.
  static SPECTRAL_INLINE void add(std::span<const Term> terms, float* sums, std::ptrdiff_t bins) {
    std::ptrdiff_t at = 0;
#if HWY_TARGET != HWY_SCALAR
    constexpr std::ptrdiff_t kVectors = 4;
    for (; at + kVectors * kLanes <= 2 * bins; at += kVectors * kLanes) {
      Real like[kVectors];
      Real unlike[kVectors];
      SPECTRAL_UNROLL
      for (int index = 0; index < kVectors; ++index) like[index] = unlike[index] = splat(0);
      for (const Term& term : terms) {
        SPECTRAL_UNROLL
        for (std::ptrdiff_t index = 0; index < kVectors; ++index) {
          const Real x = load(term.spectrum + at + index * kLanes);
          const Real h = load(term.partition + at + index * kLanes);
          like[index] = mul_add(x, h, like[index]);
          unlike[index] = mul_add(hn::Reverse2(Tag{}, x), h, unlike[index]);
        }
      }
      SPECTRAL_UNROLL
      for (std::ptrdiff_t index = 0; index < kVectors; ++index) {
        const Real sum = hn::OddEven(unlike[index] + hn::Reverse2(Tag{}, unlike[index]),
                                     like[index] - hn::Reverse2(Tag{}, like[index]));
        store(load(sums + at + index * kLanes) + sum, sums + at + index * kLanes);
      }
    }
#endif
    for (; at < 2 * bins; at += 2) {
      Complex<float> sum{0, 0};
      for (const auto& [x, h] : terms)
        sum = {sum.re + (x[at] * h[at] - x[at + 1] * h[at + 1]), sum.im + (x[at] * h[at + 1] + x[at + 1] * h[at])};
      sums[at] += sum.re;
      sums[at + 1] += sum.im;
    }
  }

  std::vector<Term> terms_;
};

// Within a block, each level's share lies in one piece.
class MixPass final : public Pass<MixArgs> {
 public:
  void run(const MixArgs& args, void* /*stream*/) override {
    const int size = args.levels[0].size;
    for (int block = 0; block < args.samples; block += size) {
      for (int first = block; first < block + size; first += kPiece) {
        for (int channel = 0; channel < args.outputs; ++channel)
          mix(args, first, std::min(kPiece, block + size - first), channel);
      }
    }
  }

 private:
  static constexpr int kPiece = 256;

  static SPECTRAL_INLINE void mix(const MixArgs& args, int first, int count, int channel) {
    float sums[kPiece];
    std::copy_n(args.share_of(0, first, channel), count, sums);
    for (int level = 1; level < args.level_count; ++level) {
      const float* const share = args.share_of(level, first, channel);
      for (int at = 0; share != nullptr && at < count; ++at) sums[at] += share[at];
    }
    const float* const input = args.input_of(first, channel);
    if (std::min(args.wet.done, args.dry.done) + first < args.wet.length) {
      for (int at = 0; at < count; ++at)
        sums[at] = sums[at] * args.wet.after(first + at) + input[at] * args.dry.after(first + at);
    } else {
      const float wet = args.wet.to;
      const float dry = args.dry.to;
      for (int at = 0; at < count; ++at) sums[at] = sums[at] * wet + input[at] * dry;
    }
    const std::ptrdiff_t stride = args.outputs;
    float* const output = args.output + first * stride + channel;
    for (int at = 0; args.adds != 0 && at < count; ++at) sums[at] += output[at * stride];
    for (int at = 0; at < count; ++at) output[at * stride] = sums[at];
  }
};

}  // namespace

void new_convolution_passes(ConvolutionPasses* passes) {
  *passes = {std::make_unique<DepositPass>(), std::make_unique<ProductPass>(), std::make_unique<MixPass>()};
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_convolution_passes);

ConvolutionPasses make_convolution_passes() {
  ConvolutionPasses passes;
  HWY_DYNAMIC_DISPATCH(new_convolution_passes)(&passes);
  return passes;
}

}  // namespace spectral::cpu
#endif
