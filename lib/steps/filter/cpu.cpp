// Filters bins on the CPU.
#include <algorithm>
#include <vector>

#include "cpu/executable.h"
#include "steps/filter/filter.h"
#include "steps/filter/tile_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/filter/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

struct Filtering {
  const FilterShape& shape;
  FilterValues values;
};

class FilterKernel final : public Kernel {
 public:
  explicit FilterKernel(const FilterShape& shape) : shape_(shape) {}

  void run(const void* values, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const Filtering stage{shape_, *static_cast<const FilterValues*>(values)};
    for (int row = 0; row < count; ++row) {
      if (stage.shape.mode == FilterMode::band && shape_.dimensions == 1) keep_range(stage, in[row], out[row]);
      if (stage.shape.mode == FilterMode::band && shape_.dimensions == 2) keep_ring(stage, in[row], out[row]);
      if (stage.shape.mode == FilterMode::wiener) shrink<true>(stage, in[row], out[row]);
      if (stage.shape.mode == FilterMode::gate) shrink<false>(stage, in[row], out[row]);
      if (stage.shape.mode == FilterMode::fir)
        multiply(stage, (in.first_row + row) % stage.shape.responses, in[row], out[row]);
    }
  }

 private:
  static void filter_bin(const Filtering& stage, std::ptrdiff_t position, const float* in, float* out) {
    const int width = stage.shape.bins.width;
    const float re = in[2 * position];
    const float im = in[2 * position + 1];
    const float gain = filter_gain(stage.shape, stage.values, static_cast<int>(position % width),
                                   static_cast<int>(position / width), re * re + im * im);
    out[2 * position] = re * gain;
    out[2 * position + 1] = im * gain;
  }

  // As filter_gain(), for edges that are whole bins.
  static void keep_range(const Filtering& stage, const float* __restrict in, float* __restrict out) {
    const int bins = stage.shape.bins.width;
    const int begin = std::clamp(static_cast<int>(stage.values.band.low), 0, bins);
    const int end = std::clamp(static_cast<int>(stage.values.band.high) + 1, begin, bins);
    const auto scale = [&](int from, int to, bool is_inside) HWY_ATTR {
      const float gain = is_inside != (stage.values.invert != 0) ? 1 : 0;
      for (int at = 2 * from; at < 2 * to; ++at) out[at] = in[at] * gain;
    };
    scale(0, begin, false);
    scale(begin, end, true);
    scale(end, bins, false);
  }

  void keep_ring(const Filtering& stage, const float* __restrict in, float* __restrict out) {
    const FilterValues& values = stage.values;
    const int bins = row_bins(stage.shape.bins);
    if (gains_.empty() || values.band != band_.band || values.invert != band_.invert) {
      band_ = values;
      const std::vector ones(std::size_t{2} * bins, 1.0F);
      gains_.resize(ones.size());
      for (int position = 0; position < bins; ++position) filter_bin(stage, position, ones.data(), gains_.data());
    }
    for (int at = 0; at < 2 * bins; ++at) out[at] = in[at] * gains_[at];
  }

  // As filter_gain(), which then redoes the few bins that have a rule of their own.
  template <bool Wiener>
  static void shrink(const Filtering& stage, const float* in, float* out) {
    const BinShape& shape = stage.shape.bins;
    const float floor = stage.values.noise * (Wiener ? kWienerFactor : kGateFactor);
    map_vectors<2, 2>(in, out, row_bins(shape), [floor](const float* from, float* to) HWY_ATTR {
      const Complex<Real> bin = load_interleaved(from);
      const Real power = mul_add(bin.re, bin.re, bin.im * bin.im);
      const Real gain = hn::IfThenElseZero(power > splat(floor), Wiener ? splat(1) - splat(floor) / power : splat(1));
      store_interleaved({bin.re * gain, bin.im * gain}, to);
    });
    for_self_conjugates(shape, [&](int position) { filter_bin(stage, position, in, out); });
    if (const int dc = -lowest_frequency(shape); dc >= 0 && dc < shape.width) filter_bin(stage, dc, in, out);
  }

  static void multiply(const Filtering& stage, Int64 response, const float* __restrict in, float* __restrict out) {
    const Int64 floats = Int64{2} * row_bins(stage.shape.bins);
    const float* __restrict by = stage.values.table + response * floats;
    for (Int64 at = 0; at < floats; at += 2) {
      out[at] = in[at] * by[at] - in[at + 1] * by[at + 1];
      out[at + 1] = in[at] * by[at + 1] + in[at + 1] * by[at];
    }
  }

  FilterShape shape_;
  FilterValues band_;
  std::vector<float> gains_;  // Of that band, for each float.
};

// As TrackArgs::run(), for a strip of columns at a time. Each takes the same instructions, wherever it lies.
class TrackingPass final : public Pass<TrackArgs> {
 public:
  void run(const TrackArgs& args, void* /*stream*/) override {
    for (Int64 first = 0; first < args.columns; first += kStrip) {
      const Int64 width = lesser<Int64>(kStrip, args.columns - first);
      float pasts[BinPast::kFloats][kStrip] = {};
      float bins[2 * kStrip] = {};
      for (int field = 0; args.earlier != nullptr && field < BinPast::kFloats; ++field)
        std::copy_n(args.earlier + field * args.columns + first, width, pasts[field]);
      for (Int64 frame = 0; frame < args.frames; ++frame) {
        std::copy_n(args.input + 2 * (frame * args.columns + first), 2 * width, bins);
        const bool turns_window = (args.first_in_window + frame) % args.window_frames == 0;
        (turns_window ? track<true> : track<false>)(pasts, bins, args.rates, args.least_gain);
        std::copy_n(bins, 2 * width, args.output + 2 * (frame * args.columns + first));
      }
      for (int field = 0; field < BinPast::kFloats; ++field)
        std::copy_n(pasts[field], width, args.later + field * args.columns + first);
    }
  }

 private:
  static constexpr int kStrip = 64;

  template <bool TurnsWindow>
  static void track(float (*__restrict pasts)[kStrip], float* __restrict bins, TrackRates rates, float least_gain) {
    for (std::ptrdiff_t at = 0; at < kStrip; ++at) {
      BinPast past;
      SPECTRAL_UNROLL
      for (int field = 0; field < BinPast::kFloats; ++field) past.at[field] = pasts[field][at];
      const float power = bins[2 * at] * bins[2 * at] + bins[2 * at + 1] * bins[2 * at + 1];
      const float gain = track_bin(past, power, rates, TurnsWindow, least_gain);
      bins[2 * at] *= gain;
      bins[2 * at + 1] *= gain;
      SPECTRAL_UNROLL
      for (int field = 0; field < BinPast::kFloats; ++field) pasts[field][at] = past.at[field];
    }
  }
};

}  // namespace

void shrink_lines(const ShrinkPass& given, int first, int end) {
  const ShrinkPass pass = given;
  for (int row = first; row < end; ++row) pass.run_bins(row, pass.run_of(row), 0, pass.columns());
}

Kernel* new_filter_kernel(const FilterShape& shape) { return new FilterKernel(shape); }

Pass<TrackArgs>* new_tracking_pass() { return new TrackingPass; }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_filter_kernel);

std::unique_ptr<Kernel> make_kernel(const FilterShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_filter_kernel)(shape));
}

HWY_EXPORT(new_tracking_pass);

std::unique_ptr<Pass<TrackArgs>> make_tracking_pass() {
  return std::unique_ptr<Pass<TrackArgs>>(HWY_DYNAMIC_DISPATCH(new_tracking_pass)());
}

}  // namespace spectral::cpu

namespace spectral {
SPECTRAL_EXPORT_LINES(ShrinkPass, shrink_lines)
}
#endif
