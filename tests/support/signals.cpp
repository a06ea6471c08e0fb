#include "support/signals.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "support/backends.h"

namespace spectral::test {
namespace {

template <class T>
void append(Bytes& bytes, T value, std::size_t count = sizeof(T)) {
  bytes.resize(bytes.size() + count);
  std::memcpy(&bytes[bytes.size() - count], &value, count);
}

void append_sample(Bytes& bytes, const Frames& frames, double& value) {
  const SampleFormat format = frames.signal.format;
  if (format == SampleFormat::f64) return append(bytes, value);
  if (format == SampleFormat::f32) {
    value = static_cast<float>(value);
    return append(bytes, static_cast<float>(value));
  }
  constexpr int kBits[] = {8, 8, 16, 24, 24, 32};
  const int bits = kBits[static_cast<int>(format)];
  const double scale = std::ldexp(1, bits - 1);
  const double bias = format == SampleFormat::u8 && frames.iq ? 0.5 : 0;
  auto code = static_cast<std::int64_t>(std::clamp(std::round(value * scale - bias), -scale, scale - 1));
  value = (static_cast<double>(code) + bias) / scale;
  if (format == SampleFormat::u8) code += 128;
  // The unused byte of S24_32 may hold anything.
  if (format == SampleFormat::s24_32) return append(bytes, code ^ 0x5a000000, 4);
  append(bytes, code, bits / 8);
}

}  // namespace

Channels noise(std::mt19937& random, int channels, int length) {
  Channels values(channels, std::vector<double>(length));
  for (std::vector<double>& channel : values) {
    for (double& value : channel) value = std::ldexp(static_cast<double>(random()), -32) * 1.5 - 0.7;
  }
  return values;
}

std::vector<double> tone(double cycles, int length, double amplitude, double phase) {
  std::vector<double> values(length);
  for (int n = 0; n < length; ++n) values[n] = amplitude * std::cos(2 * std::numbers::pi * cycles * n + phase);
  return values;
}

std::vector<double> sum(std::vector<double> a, const std::vector<double>& b) {
  std::ranges::transform(a, b, a.begin(), std::plus());
  return a;
}

Bytes encode(const Frames& frames, Channels& values) {
  Bytes bytes;
  const std::size_t channels = values.size();
  const std::size_t length = values[0].size();
  for (std::size_t at = 0; at < channels * length; ++at) {
    append_sample(bytes, frames,
                  frames.signal.planar ? values[at / length][at % length] : values[at % channels][at / channels]);
  }
  return bytes;
}

Frames random_frames(std::mt19937& random, int fft_size) {
  Frames frames;
  frames.iq = one_in(random, 3);
  const int available = one_of(random, {1, 1, 1, 2, 3, 5, 8});
  frames.signal = {any_up_to(random, SampleFormat::f64), available * (frames.iq ? 2 : 1), 48000, one_in(random, 4)};
  frames.frame_size = one_in(random, 2) ? fft_size : between(random, std::max(1, fft_size / 8), fft_size);
  frames.fft_size = fft_size;
  frames.overlap = one_of(random, {0.0, 0.3, 0.5, 0.75});
  frames.hop_size = one_in(random, 2) ? 0 : between(random, 1 + frames.frame_size / 6, frames.frame_size * 3 / 2 + 1);
  frames.window = {any_up_to(random, WindowKind::sine), one_in(random, 2) ? -1 : 0.8};
  frames.window_align = any_up_to(random, WindowAlign::center);
  frames.center = !one_in(random, 3);
  frames.pad_mode = any_up_to(random, PadMode::reflect);
  frames.tail = any_up_to(random, Tail::pad);
  frames.remove_mean = one_in(random, 3);
  frames.center_frequency = one_of(random, {0.0, 433.92e6});
  frames.mix = one_in(random, 4);
  if (!frames.mix && one_in(random, 3)) frames.channels = {available - 1, between(random, 0, available - 1)};
  return frames;
}

int random_size(std::mt19937& random) {
  if (one_in(random, 5)) return between(random, 11, 3000);
  if (one_in(random, 4)) return 16 << between(random, 0, 9);
  int size = 1;
  for (const int least = 8 << between(random, 0, 7); size < least;) size *= one_of(random, {2, 2, 2, 3, 3, 5, 7});
  return size;
}

}  // namespace spectral::test
