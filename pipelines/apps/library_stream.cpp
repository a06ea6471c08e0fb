// Finds a tone with libspectral, and no GStreamer. The samples come in blocks, as from a microphone.
#include <spectral/stream.h>

#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

int main() {
  const spectral::Frames frames{.signal = {.rate = 8000}, .frame_size = 400, .hop_size = 50, .fft_size = 2048};
  spectral::Stream stream({frames, {spectral::Fft{}, spectral::Average{}, spectral::Peaks{}}});

  std::vector<float> block(500);
  for (int n = 0; n < 80000;) {
    for (float& sample : block) sample = static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * 440 * n++ / 8000));
    stream.push(std::as_bytes(std::span(block)));
    // Results would be taken here too. This average has one, at the end.
  }
  stream.finish();

  while (const std::optional<spectral::Batch> batch = stream.take()) {
    const spectral::Block rows = batch->on_host();
    const auto* peak = reinterpret_cast<const float*>(rows.data.get());
    std::printf("%.1f Hz at %.1f dBFS\n", peak[0], peak[2]);
  }
}
