#include <gtest/gtest.h>
#include <spectral/stream.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/backends.h"
#include "support/checks.h"
#include "support/signals.h"

namespace spectral::test {
namespace {

SPECTRAL_TEST_SUITE(RandomAverages, 12);

// A plan on a signal, with its memory where the plan needs it.
class Averager {
 public:
  Averager(const Recipe& recipe, const std::shared_ptr<Gpu>& gpu, Channels& signal)
      : gpu_(gpu), plan_(recipe, gpu), length_(std::ssize(signal[0])) {
    const Bytes bytes = encode(std::get<Frames>(recipe.source), signal);
    input_ = allocate(bytes.size());
    copy({input_.get(), bytes.data(), bytes.size()});
  }

  Floats run(std::int64_t frames) {
    plan_.run(view(0, frames), output_.get());
    return fetch();
  }

 private:
  std::shared_ptr<std::byte> allocate(std::size_t bytes) const {
    return gpu_ ? gpu_->allocate(bytes)
                : std::shared_ptr<std::byte>(new std::byte[bytes], std::default_delete<std::byte[]>());
  }

  void copy(const Transfer& transfer) const {
    if (!gpu_) return static_cast<void>(std::memcpy(transfer.to, transfer.from, transfer.bytes));
    gpu_->copy(transfer, nullptr);
    gpu_->synchronize(nullptr);
  }

  SignalView view(std::int64_t first, std::int64_t count) const {
    return {.data = input_.get(), .length = length_, .first_frame = first, .frames = count};
  }

  Floats fetch() const {
    Floats floats(plan_.layout().frame_bytes() / 4);
    copy({floats.data(), output_.get(), 4 * floats.size()});
    return floats;
  }

  std::shared_ptr<Gpu> gpu_;
  Plan plan_;
  std::int64_t length_;
  std::shared_ptr<std::byte> input_;
  std::shared_ptr<std::byte> output_ = allocate(plan_.layout().frame_bytes());
};

// For each channel the sum, the maximum or the exponential average from zero of its finite rows, and then their count.
std::vector<double> counted_average(const std::vector<Row>& powers, std::size_t channels, const Average& average) {
  const std::size_t length = powers[0].size();
  std::vector<double> result(channels * (length + 1));
  for (std::size_t row = 0; row < powers.size(); ++row) {
    if (!std::isfinite(powers[row][0].real())) continue;
    double* value = &result[row % channels * (length + 1)];
    for (const Value power : powers[row]) {
      *value = average.mode == AverageMode::mean  ? *value + power.real()
               : average.mode == AverageMode::max ? std::max(*value, power.real())
                                                  : *value + average.alpha * (power.real() - *value);
      ++value;
    }
    ++*value;
  }
  return result;
}

// The average of a Stream that gets pieces of up to `longest` frames of 16 samples.
Floats streamed_average(const Recipe& recipe, bool on_gpu, std::span<const std::byte> signal, std::mt19937& random,
                        int longest) {
  Stream stream(recipe, {on_gpu ? Backend::cuda : Backend::cpu});
  const std::size_t frame_bytes = std::size_t{64} * std::get<Frames>(recipe.source).signal.channels;
  for (std::size_t bytes = 0; !signal.empty(); signal = signal.subspan(bytes)) {
    bytes = std::min(signal.size(),
                     frame_bytes * (longest * frame_bytes >= signal.size() ? longest : between(random, 1, longest)));
    stream.push(signal.first(bytes));
    EXPECT_FALSE(stream.take());
  }
  stream.finish();
  const Batch result = stream.take().value();
  const auto* const floats = reinterpret_cast<const float*>(result.on_host().data.get());
  return {floats, floats + result.bytes() / 4};
}

// The sizes give teams that share a warp, and rows that fill a GPU's workspace many times.
TEST_P(RandomAverages, StreamedGiveTheSameBitsHoweverSplitAndFollowTheFormula) {
  constexpr int kCases[][3] = {{16, 1, 40000}, {62, 3, 5000}, {400, 2, 5000}, {4096, 24, 700}};
  const auto [size, channels, count] = kCases[GetParam().seed % 4];
  const Frames frames{
      .signal = {.channels = channels}, .frame_size = 16, .overlap = 0, .fft_size = size, .center = false};
  const Average average{static_cast<AverageMode>(GetParam().seed % 3), one_of(random_, {0.001, 0.3})};
  const Fft fft{.output = any_up_to(random_, Output::power)};
  Channels signal = noise(random_, channels, 16 * count);
  for (int bad = 0; bad < 50; ++bad) signal[0][between(random_, 0, 16 * count - 1)] = NAN;
  Averager averager({frames, {fft, average}}, gpu(), signal);
  const Bytes bytes = encode(frames, signal);
  const auto streamed = [&](int longest) {
    return streamed_average({frames, {fft, average}}, on_gpu(), std::as_bytes(std::span(bytes)), random_, longest);
  };
  const Floats whole = streamed(count);
  for (const int longest : {count / 300, 130, count / 2}) EXPECT_TRUE(streamed(longest) == whole) << longest;

  Frames checked = frames;
  if (channels > 3) checked.channels = {0};
  const std::vector<Row> powers =
      reference_bins(reference_dft(reference_frames(checked, signal)), {.output = Output::power});
  const std::size_t rows = channels > 3 ? 1 : channels;
  std::vector<double> expected = counted_average(powers, rows, average);
  const auto length = static_cast<std::size_t>(size) / 2 + 1;
  const Floats counted = averager.run(count);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span sums(&expected[row * (length + 1)], length);
    const double finite = expected[row * (length + 1) + length];
    EXPECT_LE(relative_error({&counted[row * (length + 1)], length}, sums), kFftTolerance);
    EXPECT_EQ(counted[row * (length + 1) + length], finite);

    // A Stream's exponential average starts from the first finite row, and not from zero.
    std::size_t first = row;
    while (!std::isfinite(powers[first][0].real())) first += rows;
    for (std::size_t bin = 0; double& sum : sums) {
      if (average.mode == AverageMode::mean) sum /= finite;
      if (average.mode == AverageMode::exponential)
        sum += std::pow(1 - average.alpha, finite) * powers[first][bin++].real();
      if (fft.output == Output::magnitude) sum = std::sqrt(sum);
    }
    EXPECT_LE(relative_error({&whole[row * length], length}, sums), kFftTolerance);
  }
}

}  // namespace
}  // namespace spectral::test
