// Rows of whole vectors on the CPU. Lane i takes the points i, i + kLanes, ..., which are transformed in place as in a
// row of their own. One last butterfly across the lanes gives the bins. The window, the split of a real row's spectrum
// and the shift of an IQ row's cost no pass of their own.
#if defined(SPECTRAL_FFT_POLYPHASE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPECTRAL_FFT_POLYPHASE_INL
#undef SPECTRAL_FFT_POLYPHASE_INL
#else
#define SPECTRAL_FFT_POLYPHASE_INL
#endif

#include <algorithm>
#include <vector>

#include "steps/fft/cpu_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {

// So many blocks, in each of which `count` butterflies share their twiddles.
struct BlockPass {
  Wanted (*run)(const BlockPass& pass, const float* samples, const float* window, float* work, Wanted wanted);
  int radix;
  int blocks;
  std::ptrdiff_t count;
  std::vector<Complex<float>> twiddles{};  // [blocks][radix]
};

template <int Radix>
SPECTRAL_INLINE void fetch_for_butterfly(Wanted& wanted) {
  if (wanted.next >= wanted.end) return;
  constexpr std::ptrdiff_t kSome = round_up<std::ptrdiff_t>(divide_up(Radix, 3) * kPointFloats, kMaxLanes);
  prefetch(std::exchange(wanted.next, wanted.next + kSome), kSome);
}

// `Weights` is how many vectors of the window each point has: none, one for both its parts, or one for each.
template <int Weights>
struct WindowedPoints {
  const float* samples;
  std::ptrdiff_t stride;
  const float* window;

  SPECTRAL_INLINE Point operator[](std::ptrdiff_t index) const {
    const Point point = load_interleaved(samples + index * stride);
    const float* const weights = window + index * Weights * kLanes;
    if constexpr (Weights == 0) return point;
    return {point.re * load(weights), point.im * load(weights + std::ptrdiff_t{Weights - 1} * kLanes)};
  }
};

// Inputs from number `Live` on are zero.
template <int Radix, int Weights, int Live = Radix>
Wanted loading_pass(const BlockPass& pass, const float* samples, const float* window, float* work, Wanted wanted) {
  const std::ptrdiff_t stride = pass.count * kPointFloats;
  for (std::ptrdiff_t at = 0; at < stride; at += kPointFloats, window += std::ptrdiff_t{Radix} * Weights * kLanes) {
    fetch_for_butterfly<Radix>(wanted);
    const Points to = Points{work + at, stride}.opaque();
    const float* from = samples + at;
    asm("" : "+r"(from));
    dft<Radix, (Bits64{1} << Live) - 1>(WindowedPoints<Weights>{from, to.stride, window}, to);
  }
  return wanted;
}

template <int Radix>
Wanted block_pass(const BlockPass& pass, const float* /*samples*/, const float* /*window*/, float* work,
                  Wanted wanted) {
  const std::ptrdiff_t stride = pass.count * kPointFloats;
  const Complex<float>* twiddles = pass.twiddles.data();
  for (int block = pass.blocks; block > 0; --block, work += (Radix - 1) * stride, twiddles += Radix) {
    for (const float* const end = work + stride; work != end; work += kPointFloats) {
      fetch_for_butterfly<Radix>(wanted);
      const Points points = Points{work, stride}.opaque();
      if constexpr (is_power_of_two(Radix)) {
        twiddled_dft<Radix>(points, Turns{twiddles}, points);
      } else {
        dft<Radix>(TwiddledPoints{points, {twiddles}}, points);
      }
    }
  }
  return wanted;
}

class PolyphaseRows final : public Kernel {
 public:
  static bool takes(const TransformShape& shape) {
    constexpr int kMaxPoints = 1 << 15;  // Beyond, the passes would leave the second cache.
    const int points = transform_points(shape);
    return kLanes > 1 && (shape.iq || is_packed(shape)) && points % kLanes == 0 &&
           points >= (shape.iq ? 2 : 4) * kLanes * kLanes && points <= kMaxPoints && largest_prime_factor(points) <= 7;
  }

  explicit PolyphaseRows(const TransformShape& shape)
      : is_iq_(shape.iq != 0), length_(transform_points(shape) / kLanes), work_(length_ * kPointFloats) {
    std::vector<int> bins{0};  // Of each block, modulo the number of blocks.
    for (const int radix : block_radices(static_cast<int>(length_))) {
      const auto blocks = static_cast<int>(bins.size());
      BlockPass& pass =
          passes_.emplace_back(BlockPass{function_for(radix, blocks == 1, 0), radix, blocks, length_ / blocks / radix});
      for (const int bin : std::exchange(bins, {})) {
        for (int index = 0; index < radix; ++index) {
          pass.twiddles.push_back(pass_twiddle(radix, index, bin, blocks));
          bins.push_back(bin + blocks * index);
        }
      }
    }
    places_.resize(length_);
    for (int block = 0; block < length_; ++block) places_[bins[block]] = work_.get() + block * kPointFloats;
    make_groups();
  }

  void expect_zeros_after(int samples) override {
    BlockPass& first = passes_.front();
    const std::ptrdiff_t live = divide_up<std::ptrdiff_t>(is_iq_ ? 2 * samples : samples, first.count * kPointFloats);
    if (first.radix == 8 && live <= 5) first.run = live <= 2 ? loading_pass<8, 0, 2> : loading_pass<8, 0, 5>;
  }

  bool take_over_window(const float* window) override {
    BlockPass& first = passes_.front();
    const int weights = is_iq_ ? 1 : 2;
    first.run = function_for(first.radix, true, weights);
    window_ = Floats(length_ * weights * kLanes);
    float* to = window_.get();
    for (std::ptrdiff_t at = 0; at < length_; ++at) {
      const float* const from = window + (at % first.radix * first.count + at / first.radix) * kPointFloats;
      for (int index = 0; index < weights * kLanes; ++index) *to++ = from[index % kLanes * 2 + index / kLanes];
    }
    return true;
  }

  bool take_over_shift() override { return is_shifted_ = true; }

  void run(const void* /*values*/, RowSpan<const float> in, RowSpan<float> out, int count) override {
    for (int row = 0; row < count; ++row) {
      Wanted wanted{out.result(row), out.result(row + 1)};
      for (const BlockPass& pass : passes_) wanted = pass.run(pass, in[row], window_.get(), work_.get(), wanted);
      if (is_iq_) {
        write_iq(out[row]);
      } else {
        write_real(out[row]);
      }
    }
  }

 private:
  static constexpr std::ptrdiff_t kTurns = greater(kLanes / 2, 1);

  // Bins [first, first + kLanes) of the lanes' spectra. In a real row their mirror images follow.
  struct Group {
    std::ptrdiff_t first;
    const float* rows[kLanes];
  };

  template <std::size_t Index = 0>
  static decltype(BlockPass::run) function_for(int radix, bool loads, int weights) {
    constexpr int kRadix = kBlockRadices[Index];
    if constexpr (Index + 1 < kBlockRadices.size()) {
      if (radix != kRadix) return function_for<Index + 1>(radix, loads, weights);
    }
    if (!loads) return block_pass<kRadix>;
    return weights == 0 ? loading_pass<kRadix, 0> : weights == 1 ? loading_pass<kRadix, 1> : loading_pass<kRadix, 2>;
  }

  // The last group overlaps the one before.
  void make_groups() {
    const std::ptrdiff_t bins = is_iq_ ? length_ : length_ / 2 + 1;
    const std::ptrdiff_t points = length_ * kLanes;
    roots_ = Floats(divide_up<std::ptrdiff_t>(bins, kLanes) * (is_iq_ ? kTurns : 2 * kTurns + kLanes) * kPointFloats);
    float* next = roots_.get();
    const auto add_roots = [&](const auto& root_for) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const Complex<float> root = root_for(lane);
        next[lane] = root.re;
        next[kLanes + lane] = root.im;
      }
      next += kPointFloats;
    };
    const auto add_group = [&](std::ptrdiff_t first, std::ptrdiff_t step) {
      Group& group = groups_.emplace_back(Group{first});
      for (int lane = 0; lane < kLanes; ++lane) group.rows[lane] = places_[(first + step * lane) % length_];
      for (int turn = 0; turn < kTurns; ++turn) {
        add_roots([&](int lane) {
          return pass_twiddle(kLanes, turn, static_cast<int>(first + step * lane), static_cast<int>(length_));
        });
      }
    };
    for (std::ptrdiff_t start = 0; start < bins; start += kLanes) {
      const std::ptrdiff_t first = std::min(start, bins - kLanes);
      add_group(first, 1);
      if (is_iq_) continue;
      add_group(length_ - first, -1);
      for (int part = 0; part < kLanes; ++part) {
        add_roots([&](int lane) { return root_of_unity(first + lane + part * length_, 2 * points, 0.5); });
      }
    }
  }

  // Output j has the bins length_ * j further on.
  template <class Out>
  static SPECTRAL_INLINE void join_lanes(const Group& group, float* turns, const Out& out) {
    Real re[kLanes];
    Real im[kLanes];
    load_transposed([&](int lane) { return group.rows[lane]; }, re);
    load_transposed([&](int lane) { return group.rows[lane] + kLanes; }, im);
    Point points[kLanes];
    SPECTRAL_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) points[lane] = {re[lane], im[lane]};
    twiddled_dft<kLanes>(points, Points{turns}, out);
  }

  // Gives `write` each output of a butterfly as soon as it is known, which spares registers.
  template <class Write>
  struct Outputs {
    const Write& write;
    int index = 0;

    SPECTRAL_INLINE Outputs operator[](int which) const { return {write, which}; }
    SPECTRAL_INLINE void operator=(Point value) const {
      write(index, value);
    }  // NOLINT(misc-unconventional-assign-operator)
  };

  void write_iq(float* out) const {
    const std::ptrdiff_t stride = 2 * length_;
    const std::ptrdiff_t half = stride * kLanes / 2;
    const std::ptrdiff_t starts[] = {is_shifted_ ? half : 0, is_shifted_ ? 0 : half};
    float* turns = roots_.get();
    for (const Group& group : groups_) {
      float* const to = out + 2 * group.first;
      const auto write = [&](int part, Point bins) __attribute__((always_inline)) HWY_ATTR {
        store_interleaved(bins, to + starts[part / kTurns] + part % kTurns * stride);
      };
      join_lanes(group, turns, Outputs<decltype(write)>{write});
      turns += kTurns * kPointFloats;
    }
  }

  void write_real(float* out) const {
    const std::ptrdiff_t stride = 2 * length_;
    float* turns = roots_.get();
    for (const Group *group = groups_.data(), *end = group + groups_.size(); group != end; group += 2) {
      Point mirrors[kLanes];
      join_lanes(group[1], turns + kTurns * kPointFloats, &mirrors[0]);
      const Points roots{turns + 2 * kTurns * kPointFloats};
      float* const lower = out + 2 * group[0].first;
      float* const upper = out + 2 * (group[1].first - (kLanes - 1));
      const auto write = [&](int part, Point low) __attribute__((always_inline)) HWY_ATTR {
        Point high = mirrors[kLanes - 1 - part];
        split_real(low, high, roots[part]);
        store_interleaved(low, lower + part * stride);
        store_reversed(high, upper + (kLanes - 1 - part) * stride);
      };
      join_lanes(group[0], turns, Outputs<decltype(write)>{write});
      turns += (2 * kTurns + kLanes) * kPointFloats;
    }
    // Rounding errors would give these real bins a phase.
    out[1] = out[kLanes * stride + 1] = 0;
  }

  bool is_iq_;
  bool is_shifted_ = false;
  std::ptrdiff_t length_;  // The points in each lane.
  Floats work_;
  Floats window_;  // In the order in which the first pass reads it.
  std::vector<BlockPass> passes_;
  std::vector<const float*> places_;  // Of each bin of the lanes' spectra, after the passes.
  std::vector<Group> groups_;
  Floats roots_;
};

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
