// Frames on the CPU: samples become floats once, and each frame is windowed from there.
#include <algorithm>
#include <vector>

#include "cpu/executable.h"
#include "steps/frames/frames.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steps/frames/cpu.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spectral::cpu::HWY_NAMESPACE {
namespace {

// Decodes `count` samples of one row's channel, from the sample at `from` on.
template <SampleFormat Format>
void decode(const FrameShape& shape, Int64 next_channel, const Byte* from, Int64 count, float* __restrict to) {
  constexpr Int64 kBytes = sample_bytes(Format);
  const int parts = shape.parts;
  const Int64 stride = sample_stride(shape);
  // The first two loops have constant strides, so that they vectorise.
  if (shape.mixed == 1 && stride == kBytes * parts) {
    for (Int64 at = 0; at < count * parts; ++at) to[at] = read_sample<Format>(from + at * kBytes, parts);
  } else if (shape.mixed == 1 && stride == 2 * kBytes && parts == 1) {
    for (Int64 at = 0; at < count; ++at) to[at] = read_sample<Format>(from + at * 2 * kBytes, 1);
  } else {
    std::fill_n(to, count * parts, 0.0F);
    for (int channel = 0; channel < shape.mixed * parts; ++channel) {
      const Byte* samples = from + channel * next_channel;
      float* sums = to + channel % parts;
      for (Int64 at = 0; at < count; ++at) sums[at * parts] += read_sample<Format>(samples + at * stride, parts);
    }
  }
}

// In the order of SampleFormat.
constexpr decltype(&decode<SampleFormat::u8>) kDecoders[] = {
    decode<SampleFormat::u8>,     decode<SampleFormat::s8>,  decode<SampleFormat::s16>, decode<SampleFormat::s24>,
    decode<SampleFormat::s24_32>, decode<SampleFormat::s32>, decode<SampleFormat::f32>, decode<SampleFormat::f64>};

class FrameLoader final : public Loader {
 public:
  explicit FrameLoader(const FrameSource& source)
      : shape_(source.shape),
        channels_(source.channels),
        row_floats_(shape_.size * shape_.parts),
        window_(row_floats_),
        keeps_lines_(shape_.hop < shape_.size && Int64{shape_.channels} * row_floats_ <= kMaxKeptFloats),
        line_samples_(shape_.size + (keeps_lines_ ? std::max(shape_.size, kMinAheadSamples) : 0)),
        lines_(keeps_lines_ ? shape_.channels : 1) {
    for (int at = 0; at < row_floats_; ++at) window_.get()[at] = source.window[shape_.windowed ? at / shape_.parts : 0];
    for (Line& line : lines_) line.floats = Floats(line_samples_ * shape_.parts);
  }

  void start(const SourceArgs& args, int rows) override {
    args_ = args.as<FrameArgs>();
    const int frames = args_.signal_frames > 0 ? args_.signal_frames : divide_up(rows, shape_.channels);
    job_end_ = args_.first_start + Int64{frames - 1} * shape_.hop + shape_.size;
    for (Line& line : lines_) line.end = line.begin;
  }

  void load(int first_row, int count, RowSpan<float> out) override {
    for (int index = 0; index < count; ++index) {
      apply_window(samples(first_row + index), out[index] + Int64{shape_.offset} * shape_.parts);
    }
  }

  const float* plain_window() const override {
    return shape_.size == shape_.fft_size && !shape_.remove_mean && !shape_.emphasized ? window_.get() : nullptr;
  }

  const float* samples(int row) override {
    return samples_at(row % shape_.channels, frame_place(args_, shape_.hop, row / shape_.channels));
  }

  Complex<float> mean(int row) override { return mean_of({samples(row), 0}, row_floats_, 1, shape_.parts); }

 private:
  static constexpr int kMaxKeptFloats = 1 << 20;
  static constexpr int kMinAheadSamples = 1024;

  // Samples [begin, end) of one channel's extended signal.
  struct Line {
    Floats floats;
    Int64 begin = 0;
    Int64 end = 0;
    Int64 offset = 0;  // As in a FramePlace.
  };

  const float* samples_at(int index, const FramePlace& place) {
    const Int64 start = place.start;
    const int channel = channels_[index];
    const bool is_float =
        shape_.format == SampleFormat::f32 && shape_.mixed == 1 && sample_stride(shape_) == 4 * shape_.parts;
    if (is_float && start >= 0 && start + shape_.size <= args_.length) {
      const Byte* address = sample_address(shape_, args_, channel, start) + place.offset;
      if (reinterpret_cast<std::uintptr_t>(address) % alignof(float) == 0)
        return reinterpret_cast<const float*>(address);
    }
    Line& line = lines_[keeps_lines_ ? index : 0];
    if (!keeps_lines_ || start < line.begin || start + shape_.size > line.end || line.offset != place.offset) {
      line.offset = place.offset;
      line.begin = start;
      line.end = std::min(start + line_samples_, job_end_);
      fill(line, channel);
    }
    return line.floats.get() + (start - line.begin) * shape_.parts;
  }

  void fill(const Line& line, int channel) const {
    for (Int64 at = line.begin; at < line.end;) {
      float* to = line.floats.get() + (at - line.begin) * shape_.parts;
      const Int64 index = extended_index(shape_, at, args_.length);
      const Int64 count = at >= 0 && at < args_.length ? std::min(line.end, args_.length) - at : 1;
      if (index < 0) {
        std::fill_n(to, shape_.parts, 0.0F);
      } else {
        kDecoders[static_cast<int>(shape_.format)](shape_, channel_stride(shape_, args_),
                                                   sample_address(shape_, args_, channel, index) + line.offset, count,
                                                   to);
      }
      at += count;
    }
  }

  void apply_window(const float* __restrict from, float* __restrict to) const {
    const float* __restrict window = window_.get();
    const int count = row_floats_;
    if (!shape_.remove_mean && !shape_.emphasized) {
      for (int at = 0; at < count; ++at) to[at] = from[at] * window[at];
      return;
    }
    const int parts = shape_.parts;
    const Complex<float> mean = shape_.remove_mean ? mean_of({from, 0}, count, 1, parts) : Complex<float>{0, 0};
    if (shape_.emphasized) {
      const auto emphasize = [&, share = args_.pre_emphasis](int at, int before) HWY_ATTR {
        const float offset = at % 2 == 0 ? mean.re : mean.im;
        to[at] = (from[at] - offset - share * (from[before] - offset)) * window[at];
      };
      for (int at = 0; at < parts; ++at) emphasize(at, at);
      for (int at = parts; at < count; ++at) emphasize(at, at - parts);
      return;
    }
    for (int at = 0; at < count; ++at) to[at] = (from[at] - (at % 2 == 0 ? mean.re : mean.im)) * window[at];
  }

  FrameShape shape_;
  std::vector<int> channels_;
  int row_floats_;
  Floats window_;
  bool keeps_lines_;  // Whether each channel keeps decoded samples for the frames that overlap this one.
  Int64 line_samples_;
  std::vector<Line> lines_;
  FrameArgs args_;
  Int64 job_end_ = 0;
};

}  // namespace

Loader* new_frame_loader(const FrameSource& source) { return new FrameLoader(source); }

}  // namespace spectral::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spectral::cpu {

HWY_EXPORT(new_frame_loader);

std::unique_ptr<Loader> make_loader(const FrameSource& source) {
  return std::unique_ptr<Loader>(HWY_DYNAMIC_DISPATCH(new_frame_loader)(source));
}

}  // namespace spectral::cpu
#endif
