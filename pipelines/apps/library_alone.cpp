// Finds a tone with libspectral, and no GStreamer.
#include <spectral/plan.h>

#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

int main() {
  std::vector<float> tone(8000);
  for (int n = 0; float& sample : tone)
    sample = static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * 440 * n++ / 8000));

  const spectral::Frames frames{.signal = {.rate = 8000}, .frame_size = 400, .hop_size = 50, .fft_size = 2048};
  spectral::Plan plan({frames, {spectral::Fft{}, spectral::Peaks{}}});
  const std::int64_t count = spectral::frame_count(frames, std::ssize(tone));
  std::vector<float> peaks(count * plan.layout().frame_bytes() / sizeof(float));
  plan.run(spectral::SignalView{.data = tone.data(), .length = std::ssize(tone), .frames = count}, peaks.data());
  std::printf("%.1f Hz at %.1f dBFS\n", peaks[4 * (count / 2)], peaks[4 * (count / 2) + 2]);
}
