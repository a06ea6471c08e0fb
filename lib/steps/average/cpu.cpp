// Averages on the CPU.
#include <algorithm>
#include <type_traits>
#include <utility>

#include "cpu/executable.h"
#include "steps/average/average.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/average/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class FoldKernel final : public Kernel {
 public:
  explicit FoldKernel(const FoldShape& shape) : shape_(shape) {}

  void run(const void* /*values*/, RowSpan<const float> in, RowSpan<float> out, int count) override {
    const FoldShape shape = shape_;
    const int length = shape.length;
    for (int row = 0; row < count; ++row) {
      float* const part = out[row];
      to_powers(shape.unit, in[row], part, length);
      int bad = 0;
      for (int at = 0; at < length; ++at) bad |= static_cast<int>(!(part[at] * 0 == 0));
      if (bad != 0) std::fill_n(part, length, empty_fold(shape.mode));
      part[length] = bad != 0 ? 0 : 1;
    }
  }

 private:
  FoldShape shape_;
};

// The CPU's rows are all singles.
class Joiner final : public Pass<JoinArgs> {
 public:
  explicit Joiner(const FoldShape& shape) : shape_(shape) {}

  void run(const JoinArgs& args, void* /*stream*/) override {
    for (Int64 channel = 0; channel < args.channels; ++channel) {
      for (int first = 0; first < shape_.length; first += kStrip) {
        if (shape_.mode == AverageMode::mean) join_strip<AverageMode::mean>(args, channel, first);
        if (shape_.mode == AverageMode::max) join_strip<AverageMode::max>(args, channel, first);
        if (shape_.mode == AverageMode::min) join_strip<AverageMode::min>(args, channel, first);
        if (shape_.mode == AverageMode::exponential) join_strip<AverageMode::exponential>(args, channel, first);
      }
    }
  }

 private:
  static constexpr int kStrip = 1024;  // Floats whose sums stay in the first cache while all rows pass.

  template <AverageMode Mode>
  void join_strip(const JoinArgs& args, Int64 channel, int first) const {
    const Int64 length = shape_.length;
    const int width = lesser(shape_.length - first, kStrip);
    const bool resumes = args.earlier.counts != nullptr;
    Sums count = resumes ? args.earlier.counts[channel] : empty_sums(AverageMode::mean);
    double totals[kStrip];
    float stretches[kStrip];
    float parts[kStrip];
    for (int at = 0; at < width; ++at) {
      const Sums sums = resumes ? args.earlier.values[channel * length + first + at] : empty_sums(Mode);
      totals[at] = sums.total;
      stretches[at] = sums.stretch;
      parts[at] = sums.part;
    }
    const auto close = [&](auto* wholes, auto& whole_count, float* pieces, float& piece_count) HWY_ATTR {
      using Whole = std::remove_pointer_t<decltype(wholes)>;
      const double decay = fold_decay(Mode, piece_count, args.values);
      for (int at = 0; at < width; ++at) wholes[at] = join_value<Whole>(Mode, wholes[at], pieces[at], decay);
      std::fill_n(pieces, width, empty_fold(Mode));
      whole_count += std::exchange(piece_count, 0);
    };
    for (Int64 frame = 0; frame < args.frames; ++frame) {
      if (const float* const row = args.rows + (frame * args.channels + channel) * (length + 1); row[length] > 0) {
        for (int at = 0; at < width; ++at) parts[at] = fold_value(Mode, parts[at], row[first + at], args.values.alpha);
        ++count.part;
      }
      const Int64 done = args.first + frame + 1;
      if (done % kPartFrames == 0) close(stretches, count.stretch, parts, count.part);
      if (done % (Int64{kPartFrames} * kStretchParts) == 0) close(totals, count.total, stretches, count.stretch);
    }
    if (args.later.counts != nullptr) {
      args.later.counts[channel] = count;
      Sums* const later = args.later.values + channel * length + first;
      for (int at = 0; at < width; ++at) later[at] = {totals[at], stretches[at], parts[at]};
    }
    if (args.output == nullptr) return;
    float* const output = args.output + channel * (length + 1);
    const double part_decay = fold_decay(Mode, count.part, args.values);
    const double stretch_decay = fold_decay(Mode, count.stretch + count.part, args.values);
    for (int at = 0; at < width; ++at) {
      output[first + at] =
          read_sums(Mode, {totals[at], stretches[at], parts[at]}, part_decay, stretch_decay, args.values.alpha);
    }
    output[length] = read_sums(AverageMode::mean, count, 1, 1, 1);
  }

  FoldShape shape_;
};

}  // namespace

Kernel* new_fold_kernel(const FoldShape& shape) { return new FoldKernel(shape); }
Pass<JoinArgs>* new_joiner(const FoldShape& shape) { return new Joiner(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_fold_kernel);

std::unique_ptr<Kernel> make_kernel(const FoldShape& shape) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_fold_kernel)(shape));
}

HWY_EXPORT(new_joiner);

std::unique_ptr<Pass<JoinArgs>> make_pass(const FoldShape& shape) {
  return std::unique_ptr<Pass<JoinArgs>>(HWY_DYNAMIC_DISPATCH(new_joiner)(shape));
}

}  // namespace spectral::cpu
#endif
