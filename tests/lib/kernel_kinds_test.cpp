// Runs every kind of kernel once, on little data. tests/gpu does so under compute-sanitizer.
#include <spectral/overlap_add.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "lib/kernel_kinds.h"
#include "support/backends.h"
#include "support/pictures.h"

namespace spectral::test {
namespace {

// A kind's job on one back end. Each buffer has its exact size, so that a sanitizer sees any access past its end.
class KindJob {
 public:
  KindJob(const KernelKind& kind, const std::shared_ptr<Gpu>& gpu) : gpu_(gpu) {
    const auto* frames = std::get_if<Frames>(&kind.recipes[0].source);
    const auto* tiles = std::get_if<Tiles>(&kind.recipes[0].source);
    // Two pictures' tiles make the two frames that a correlation needs.
    const std::vector<Input> inputs =
        frames ? std::vector{load(*frames, kind.name.ends_with("_pitch"))} : std::vector{load(*tiles), load(*tiles)};
    std::int64_t count = frames ? std::get<SignalView>(inputs[0]).frames : 1;
    std::span<std::uint8_t> rows = run(kind.recipes[0], inputs, count);
    if (kind.recipes.size() > 1) {
      const bool pairs = std::holds_alternative<Correlate>(kind.recipes[1].steps[0]);
      const std::int64_t skipped = pairs ? layout_of(kind.recipes[0]).frame_bytes() : 0;
      if (pairs && frames) --count;
      rows = run(kind.recipes[1], {RowsView{rows.data() + skipped, count, rows.data()}}, count);
    }
    const Bytes bytes = download(rows);
    rows_.resize(bytes.size() / sizeof(float));
    std::memcpy(rows_.data(), bytes.data(), bytes.size());
    // A mean that was removed leaves a bin of rounding errors, whose dB are anything.
    if (kind.name.ends_with("_db"))
      std::ranges::transform(rows_, rows_.begin(), [](float db) { return std::pow(10.F, db / 20); });
    if (!kind.is_loop()) return;
    const Layout layout = layout_of(kind.recipes.back());
    if (frames) rebuild(*frames, layout, rows.data(), std::get<SignalView>(inputs[0]));
    if (tiles) rebuild(*tiles, layout, rows.data(), std::get<PictureView>(inputs[0]));
  }

  const Floats& rows() const { return rows_; }
  // The samples or pixels of a loop, with a full scale of 1.
  const Floats& rebuilt() const { return rebuilt_; }

 private:
  std::span<std::uint8_t> upload(const Bytes& bytes) {
    if (!gpu_) return host_.emplace_back(bytes);
    std::byte* const data = device_.emplace_back(gpu_->allocate(bytes.size())).get();
    gpu_->copy({data, bytes.data(), bytes.size()}, nullptr);
    gpu_->synchronize(nullptr);
    return {reinterpret_cast<std::uint8_t*>(data), bytes.size()};
  }

  Bytes download(std::span<const std::uint8_t> data) const {
    if (!gpu_) return {data.begin(), data.end()};
    Bytes bytes(data.size());
    gpu_->copy({bytes.data(), data.data(), data.size()}, nullptr);
    gpu_->synchronize(nullptr);
    return bytes;
  }

  Input load(const Frames& frames, bool is_periodic) {
    const int length = 5 * frames.frame_size + 3;
    Channels signal = noise(random_, frames.signal.channels, length);
    for (int at = 0; is_periodic && at < length; ++at) signal[0][at] = signal[0][at % 97];
    const Bytes bytes = encode(frames, signal);
    source_bytes_ = bytes.size();
    return SignalView{.data = upload(bytes).data(), .length = length, .frames = frame_count(frames, length)};
  }

  Input load(const Tiles& tiles) {
    std::vector<Image> picture = noise(random_, tiles.picture);
    const EncodedPicture encoded = encode(tiles.picture, picture);
    source_bytes_ = encoded.bytes.size();
    return encoded.view(upload(encoded.bytes).data());
  }

  // Each input has `count` frames.
  std::span<std::uint8_t> run(const Recipe& recipe, const std::vector<Input>& inputs, std::int64_t count) {
    Plan plan(recipe, gpu_);
    const std::int64_t each = (plan.layout().is_counted ? 1 : count) * plan.layout().frame_bytes();
    const std::int64_t pitch = inputs.size() > 1 ? (each + 15) / 16 * 16 : each;
    const std::span output = upload(Bytes(inputs.size() * pitch));
    for (std::size_t index = 0; index < inputs.size(); ++index) plan.run(inputs[index], &output[index * pitch]);
    if (gpu_) gpu_->synchronize(nullptr);
    return output;
  }

  template <class Sample>
  void keep_rebuilt(std::span<const std::uint8_t> output, float full_scale) {
    const Bytes bytes = download(output);
    std::vector<Sample> samples(bytes.size() / sizeof(Sample));
    std::memcpy(samples.data(), bytes.data(), bytes.size());
    for (const Sample sample : samples) rebuilt_.push_back(sample / full_scale);
  }

  void rebuild(const Frames& frames, const Layout& layout, const void* rows, const SignalView& source) {
    const std::span output = upload(Bytes(source_bytes_));
    SignalOverlapAdd overlap_add(frames, layout, false, gpu_);
    overlap_add.add(rows, source, true, output.data());
    if (frames.signal.format == SampleFormat::s16) return keep_rebuilt<std::int16_t>(output, 32768);
    keep_rebuilt<float>(output, 1);
  }

  void rebuild(const Tiles& tiles, const Layout& layout, const void* rows, const PictureView& source) {
    const std::span output = upload(Bytes(source_bytes_));
    PictureOverlapAdd overlap_add(tiles, layout, gpu_);
    overlap_add.add(rows, source, output.data() - static_cast<const std::uint8_t*>(source.components[0].data));
    keep_rebuilt<float>(output, 1);
  }

  std::shared_ptr<Gpu> gpu_;
  std::mt19937 random_{1};
  std::vector<Bytes> host_;
  std::vector<std::shared_ptr<std::byte>> device_;
  std::size_t source_bytes_ = 0;
  Floats rows_;
  Floats rebuilt_;
};

// Unused peaks are NaN, and count as 0.
double distance(const Floats& a, const Floats& b) {
  double sum = 0;
  for (std::size_t index = 0; index < a.size(); ++index)
    sum += std::pow((std::isnan(a[index]) ? 0 : a[index]) - (std::isnan(b.at(index)) ? 0 : b.at(index)), 2);
  return std::sqrt(sum);
}

double length(const Floats& values) { return distance(values, Floats(values.size())); }

class EveryKind : public ::testing::TestWithParam<KernelKind> {};

INSTANTIATE_TEST_SUITE_P(, EveryKind, ::testing::ValuesIn(kernel_kinds()), ::testing::PrintToStringParamName());

// Each step's own tests hold its accuracy. This shows that the kernels under the sanitizer have done their work.
TEST_P(EveryKind, GivesOnTheGpuWhatTheCpuGives) {
  const KindJob on_cpu(GetParam(), nullptr);
  ASSERT_GT(length(on_cpu.rows()), 0);
  ASSERT_EQ(length(on_cpu.rebuilt()) > 0, GetParam().is_loop());
  if (!any_gpu()) GTEST_SKIP() << "no usable GPU";
  const KindJob on_gpu(GetParam(), any_gpu());
  EXPECT_LE(distance(on_gpu.rows(), on_cpu.rows()), 1e-3 * length(on_cpu.rows()));
  EXPECT_LE(distance(on_gpu.rebuilt(), on_cpu.rebuilt()), 1e-3 * length(on_cpu.rebuilt()));
}

}  // namespace
}  // namespace spectral::test
