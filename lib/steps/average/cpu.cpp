// Averages on the CPU.
#include <algorithm>

#include "cpu/executable.h"
#include "cpu/mergers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/average/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

class FoldKernel final : public Kernel {
 public:
  void run(const Stage& any, Batch<const float> in, Batch<float> out, int count) override {
    const auto& [shape, values] = std::get<FoldStage>(any);
    const int length = shape.length;
    const float weight = shape.mode == AverageMode::exponential ? values.alpha : 1;
    for (int row = 0; row < count; ++row) {
      float* const part = out[row];
      to_powers(shape.unit, in[row], part, length);
      int bad = 0;
      for (int at = 0; at < length; ++at) bad |= static_cast<int>(!((part[at] *= weight) * 0 == 0));
      if (bad != 0) std::fill_n(part, length, empty_fold(shape.mode));
      part[length] = bad != 0 ? 0 : 1;
    }
  }
};

class Joiner final : public Merger<JoinArgs> {
 public:
  explicit Joiner(const FoldShape& shape) : shape_(shape) {}

  void run(const JoinArgs& args, void* /*stream*/) override {
    const Int64 length = shape_.length;
    const AverageMode mode = shape_.mode;
    for (Int64 channel = 0; channel < args.channels; ++channel) {
      double* const totals = args.totals + channel * (length + 1);
      if (args.starts) std::fill_n(totals, length, empty_fold(mode)), totals[length] = 0;
      for (Int64 index = 0; index < args.count; ++index) {
        const float* const part = args.parts + (index * args.channels + channel) * (length + 1);
        const double decay = fold_decay(mode, part[length], args.log2_decay);
        for (Int64 at = 0; at < length; ++at) totals[at] = join_value(mode, totals[at], part[at], decay);
        totals[length] += part[length];
      }
      std::copy_n(totals, length + 1, args.output + channel * (length + 1));
    }
  }

 private:
  FoldShape shape_;
};

}  // namespace

Kernel* new_fold_kernel(const FoldStage& /*stage*/) { return new FoldKernel; }
Merger<JoinArgs>* new_joiner(const FoldShape& shape) { return new Joiner(shape); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_fold_kernel);

std::unique_ptr<Kernel> make_kernel(const FoldStage& stage) {
  return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_fold_kernel)(stage));
}

HWY_EXPORT(new_joiner);

std::unique_ptr<Merger<JoinArgs>> make_merger(const FoldShape& shape) {
  return std::unique_ptr<Merger<JoinArgs>>(HWY_DYNAMIC_DISPATCH(new_joiner)(shape));
}

}  // namespace spectral::cpu
#endif
