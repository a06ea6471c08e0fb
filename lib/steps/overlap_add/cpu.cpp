// Overlap-add on the CPU: a stretch of samples or a line of pixels at a time, which is copied and then changed in the
// cache.
#include <algorithm>
#include <vector>

#include "cpu/executable.h"
#include "steps/overlap_add/overlap_add.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/overlap_add/cpu.cpp"
#include <hwy/foreach_target.h>

#include "steps/overlap_add/encode-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

// sums += window (row + window mean).
SPECTRAL_INLINE void accumulate(float* __restrict sums, const float* __restrict row, Int64 stride,
                                const float* __restrict window, float mean, Int64 count) {
  for (Int64 at = 0; at < count; ++at) sums[at] += window[at] * (row[at * stride] + window[at] * mean);
}

template <SampleFormat Format>
class SignalPass final : public Pass<SignalSumArgs> {
 public:
  explicit SignalPass(const SignalSumShape& shape) : shape_(shape), stride_(sample_stride(shape.frames)) {}

  void run(const SignalSumArgs& args, void* /*stream*/) override {
    const FrameShape& frames = shape_.frames;
    for (Int64 signal = 0; signal < args.signals; ++signal) {
      SignalSumArgs own = args;
      own.rows += signal * args.frames * frames.channels * frames.fft_size * frames.parts;
      own.output += signal * (args.end - args.begin) * stride_;
      add_signal(own);
    }
  }

 private:
  static constexpr Int64 kStretch = 1024;

  void add_signal(const SignalSumArgs& args) {
    const FrameShape& frames = shape_.frames;
    for (Int64 first = args.begin, end = 0; first < args.reach; first = end) {
      const bool is_out = first < args.end;
      end = std::min(first + kStretch, is_out ? args.end : args.reach);
      Byte* const out = is_out ? args.output + (first - args.begin) * stride_ : nullptr;
      if (is_out) copy_source(args, first, end, out);
      const int planes = frames.channels * frames.parts;
      sum(args, planes, first, end, weights_);
      for (int plane = 0; plane < planes; ++plane) {
        sum(args, plane, first, end, sums_);
        const int channel = args.channels[plane / frames.parts];
        if (is_out && channel >= 0)
          merge(args, end - first, out + Int64{channel * frames.parts + plane % frames.parts} * sample_bytes(Format));
      }
    }
  }

  void copy_source(const SignalSumArgs& args, Int64 first, Int64 end, Byte* out) const {
    const Int64 count = std::clamp(args.source.length - first, Int64{0}, end - first);
    if (count > 0) std::copy_n(sample_address(shape_.frames, args.source, 0, first), count * stride_, out);
    std::fill(out + count * stride_, out + (end - first) * stride_, Format == SampleFormat::u8 ? 128 : 0);
  }

  // Of one plane of the carry, to which they go unless they are complete.
  void sum(const SignalSumArgs& args, int plane, Int64 first, Int64 end, float* __restrict sums) const {
    const FrameShape& frames = shape_.frames;
    const Int64 carried = std::clamp(args.carried_end - first, Int64{0}, end - first);
    if (carried > 0) std::copy_n(args.carried + Int64{plane} * shape_.span + (first - args.begin), carried, sums);
    std::fill(sums + carried, sums + (end - first), 0.0F);
    const Int64 place = first - args.source.first_start;
    for (Int64 frame = place < shape_.span ? 0 : (place - shape_.span) / frames.hop + 1; frame < args.frames; ++frame) {
      const Int64 start = args.source.first_start + frame * frames.hop;
      if (start >= end) break;
      const Int64 from = std::max(first, start) - start;
      const Int64 count = std::min(end - start, Int64{shape_.span}) - from;
      float* __restrict const to = sums + (start + from - first);
      if (plane == frames.channels * frames.parts) {
        if (shape_.weighted) accumulate(to, args.window + from, 1, args.window + from, 0, count);
        continue;
      }
      const Int64 row = frame * frames.channels + plane / frames.parts;
      const float* const values =
          args.rows + (row * frames.fft_size + frames.offset + from) * frames.parts + plane % frames.parts;
      const float mean = !frames.remove_mean
                             ? 0
                             : args.mean_gain * (plane % frames.parts == 0 ? args.means[row].re : args.means[row].im);
      if (!shape_.weighted) {
        for (Int64 at = 0; at < count; ++at) to[at] += values[at * frames.parts];
      } else if (frames.parts == 1) {
        accumulate(to, values, 1, args.window + from, mean, count);
      } else {
        accumulate(to, values, 2, args.window + from, mean, count);
      }
    }
    if (first >= args.end)
      std::copy_n(sums, end - first, args.to_carry + Int64{plane} * shape_.span + (first - args.end));
  }

  void merge(const SignalSumArgs& args, Int64 count, Byte* out) {
    const int mixed = shape_.frames.mixed;
    const int parts = shape_.frames.parts;
    const float least = shape_.weighted ? args.least_weight : 0;
    for (Int64 at = 0; at < count && shape_.weighted; ++at) sums_[at] /= greater(weights_[at], least);
    for (Int64 at = 0, stride = stride_; at < count; ++at) {
      if (weights_[at] >= least) write_sample<Format>(out + at * stride, sums_[at], mixed, parts);
    }
  }

  SignalSumShape shape_;
  Int64 stride_;
  float sums_[kStretch] = {};
  float weights_[kStretch] = {};
};

template <PixelWord Word>
class PicturePass final : public Pass<PictureSumArgs> {
 public:
  explicit PicturePass(const PictureSumShape& shape) : shape_(shape) {
    for (const SummedComponent& component : shape.components)
      sums_.resize(std::max<std::size_t>(sums_.size(), component.width + kLanes));
  }

  void run(const PictureSumArgs& args, void* /*stream*/) override {
    for (int y = 0; y < args.height; ++y) {
      Byte* const line = args.output + y * args.stride;
      std::copy_n(args.source + y * args.stride, args.line_bytes, line);
      for (int index = 0; index < shape_.count; ++index) {
        const SummedComponent& component = shape_.components[index];
        if (index == 0 || !shape_.is_luma) estimate(args, component, y);
        merge(component, line + component.offset);
      }
    }
  }

 private:
  // Leaves a line's new values, or its changes of luma, with NaN where the source passes.
  void estimate(const PictureSumArgs& args, const SummedComponent& component, int y) {
    const SummedGrid& grid = args.grids[component.grid];
    const TileAxis across = shape_.x;
    const int width = component.width;
    float* __restrict const sums = sums_.data();
    std::fill_n(sums, width, 0.0F);
    const Covering cover = covering(shape_.y, grid.lines, y);
    for (Int64 line = cover.first; line < cover.end; ++line) {
      const Int64 down = y - shape_.y.origin - line * shape_.y.step;
      const float weight = args.window_y[down];
      for (int column = 0; column < grid.columns; ++column) {
        const Int64 row = (line * grid.columns + column) * component.together + component.index;
        const int left = column * across.step + across.origin;
        const float* __restrict const values = grid.rows + (row * shape_.y.fft_size + down) * across.fft_size;
        const float* __restrict const window = args.window_x;
        const float mean = shape_.remove_mean ? grid.means[row].re * grid.mean_gains[component.index] * weight : 0;
        __builtin_prefetch(values + Int64{2} * across.fft_size, 0, 2);
        for (int x = std::max(0, -left), end = std::min(across.size, width - left); x < end; ++x)
          sums[left + x] += weight * window[x] * (values[x] + window[x] * mean);
      }
    }
    const float* __restrict const inverse_x = grid.inverse_x;
    const float inverse_y = grid.inverse_y[y];
    const float scale = args.scale;
    for (int x = 0; x < width; ++x)
      sums[x] *= scale * (is_covered(inverse_x[x] * inverse_y) ? inverse_x[x] * inverse_y : not_a_number());
    for (int x = 0; x < width && shape_.is_luma; ++x) sums[x] -= mix_at<Word>(args.luma, 3, x, y);
  }

  // A word of integers stays as it is for NaN in any case.
  void merge(const SummedComponent& component, Byte* first) const {
    const bool adds = shape_.is_luma != 0;
    if (Word != PixelWord::f32) return write_pixels<Word>(first, component, sums_.data(), component.width, adds);
    for (Int64 x = 0; x < component.width; ++x) {
      if (sums_[x] == sums_[x]) write_pixel<Word>(first + x * component.pixel_stride, component, sums_[x], adds);
    }
  }

  PictureSumShape shape_;
  std::vector<float> sums_;
};

// `Kind<Value>` for the value of an enumeration, up to `Last`, that `wanted` has.
template <class Base, class Enum, template <Enum> class Kind, Enum Last, class Shape>
Base* make_for(Enum wanted, const Shape& shape) {
  if constexpr (static_cast<int>(Last) > 0) {
    if (wanted != Last) return make_for<Base, Enum, Kind, static_cast<Enum>(static_cast<int>(Last) - 1)>(wanted, shape);
  }
  return new Kind<Last>(shape);
}

}  // namespace

Pass<SignalSumArgs>* new_signal_pass(const SignalSumShape& shape) {
  return make_for<Pass<SignalSumArgs>, SampleFormat, SignalPass, SampleFormat::f64>(shape.frames.format, shape);
}

Pass<PictureSumArgs>* new_picture_pass(const PictureSumShape& shape) {
  return make_for<Pass<PictureSumArgs>, PixelWord, PicturePass, PixelWord::f32>(shape.word, shape);
}

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_signal_pass);
HWY_EXPORT(new_picture_pass);

std::unique_ptr<Pass<SignalSumArgs>> make_pass(const SignalSumShape& shape) {
  return std::unique_ptr<Pass<SignalSumArgs>>(HWY_DYNAMIC_DISPATCH(new_signal_pass)(shape));
}

std::unique_ptr<Pass<PictureSumArgs>> make_pass(const PictureSumShape& shape) {
  return std::unique_ptr<Pass<PictureSumArgs>>(HWY_DYNAMIC_DISPATCH(new_picture_pass)(shape));
}

}  // namespace spectral::cpu
#endif
