// cudaconvolve beside FFmpeg's afir, and how long a block of live sound takes.
#include <cmath>
#include <fstream>
#include <random>

#include "bench/processes.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "elements/chain.h"
#include "files/npy_header.h"

namespace spectral::bench {
namespace {

constexpr int kAudioRate = 48000;

// Interleaved.
struct Sound {
  int channels;
  std::vector<float> samples;

  std::ptrdiff_t length() const { return std::ssize(samples) / channels; }
  std::string caps() const {
    return text("audio/x-raw,format=F32LE,layout=interleaved,rate=", kAudioRate, ",channels=", channels);
  }
};

// It fades by so many dB.
Sound noise_of(int channels, double seconds, double fall_db) {
  static std::mt19937 random;
  Sound sound{channels, std::vector<float>(static_cast<std::size_t>(seconds * kAudioRate) * channels)};
  const double step = std::pow(10, -fall_db / 20 / static_cast<double>(sound.samples.size()));
  for (double level = 0.1; float& sample : sound.samples)
    sample = static_cast<float>((level *= step) * (std::ldexp(static_cast<double>(random()), -31) - 1));
  return sound;
}

void save_sound(const char* name, const Sound& sound, bool as_npy) {
  std::ofstream file(name, std::ios::binary);
  if (as_npy) file << NpyHeader({ElementType::float32, {{"channel", sound.channels}}}).bytes(sound.length());
  file.write(reinterpret_cast<const char*>(sound.samples.data()), std::ssize(sound.samples) * 4);
}

// `tail` is the end of the result. Any one gain will do for a peer that sets its own.
void check_convolution(const std::string& who, const Sound& input, const Sound& response, std::span<const float> tail,
                       bool fits_gain) {
  double crossed = 0;
  double direct = 0;
  double own = 0;
  for (std::ptrdiff_t at = 0; at < std::ssize(tail); at += 1 + std::ssize(tail) / 200) {
    const std::ptrdiff_t last = std::ssize(input.samples) - std::ssize(tail) + at;
    double sum = 0;
    for (std::ptrdiff_t tap = 0; tap < response.length() && tap * input.channels <= last; ++tap)
      sum += double{input.samples[last - tap * input.channels]} *
             response.samples[tap * input.channels + last % input.channels];
    crossed += sum * tail[at];
    direct += sum * sum;
    own += double{tail[at]} * tail[at];
  }
  const double gain = fits_gain ? crossed / own : 1;
  const double error = std::sqrt(std::abs(gain * gain * own - 2 * gain * crossed + direct) / direct);
  if (!(error < 5e-6)) throw std::runtime_error(text(who, " is off by ", error));
}

// Whole processes, on buffers of so many samples. afir has the better of two largest partitions.
void race_afir(double response_seconds, int block, int buffer) {
  constexpr int kSeconds = 200;
  const Sound input = noise_of(2, kSeconds, 0);
  const Sound response = noise_of(2, response_seconds, 60);
  save_sound("in", input, false);
  save_sound("response", response, false);
  save_sound("response.npy", response, true);
  const auto ours = [&](const std::string& sink) {
    run_line(text("filesrc location=in blocksize=", 8 * buffer, " ! ", input.caps(),
                  " ! cudaconvolve backend=cpu location=response.npy block-size=", block, " ! ", sink));
  };
  const auto afir = [&](int most, const std::string& sink) {
    const std::string raw = text(" -f f32le -ar ", kAudioRate, " -ac 2 -i ");
    if (std::system(text("ffmpeg -v error -y -filter_complex_threads 1", raw, "in", raw,
                         "response -filter_complex '[0]asetnsamples=p=0:n=", buffer,
                         "[in];[in][1]afir=gtype=none:minp=", block, ":maxp=", most, "' ", sink)
                        .c_str()) != 0)
      throw std::runtime_error("this section needs FFmpeg");
  };
  std::vector<std::function<void()>> jobs{[&] { ours("fakesink"); }};
  for (const int most : {8192, 32768}) jobs.emplace_back([&, most] { afir(most, "-f null -"); });
  const std::vector<double> seconds = median_seconds(jobs, 3);
  const int best = seconds[1] < seconds[2] ? 1 : 2;
  ours("filesink location=out");
  check_convolution("cudaconvolve", input, response, last_floats("out", 100000), false);
  afir(best == 1 ? 8192 : 32768, "-f f32le out");
  check_convolution("afir", input, response, last_floats("out", 100000), true);
  print_row({text(response_seconds, " s"), text(block), text(buffer), fixed(1e3 * seconds[0] / kSeconds, 2),
             fixed(1e3 * seconds[best] / kSeconds, 2), ratio(seconds[best] / seconds[0])});
}

// From the push of a block on the host to its result there, once the responses are full.
void time_live(const std::string& backend, int channels, int seconds) {
  constexpr int kBlock = 256;
  const Sound input = noise_of(channels, 2 * seconds + 8, 0);
  const Sound response = noise_of(channels, seconds, 60);
  save_sound("response.npy", response, true);
  test::Chain chain(text("cudaconvolve location=response.npy backend=", backend),
                    input.caps() + ",channel-mask=(bitmask)0");
  std::vector<double> times;
  std::vector<float> last;
  for (std::ptrdiff_t first = 0; first < input.length(); first += kBlock) {
    test::Buffer block(gst_buffer_new_memdup(&input.samples[first * channels], std::size_t{4} * kBlock * channels));
    const double time = seconds_of([&] {
      if (chain.push(std::move(block)) != GST_FLOW_OK) throw GpuError(chain.error());
      last = test::to_floats(test::to_bytes(chain.take().at(0).get()));
    });
    if (first > std::ptrdiff_t{seconds} * kAudioRate) times.push_back(1e6 * time);
  }
  check_convolution("cudaconvolve", input, response, last, false);
  print_row({backend == "cuda" ? Gpu::open()->name() : "one thread", text(channels), text(seconds, " s"),
             fixed(quantile(times)), fixed(quantile(times, 0.99)), fixed(std::ranges::max(times))});
}

}  // namespace

void convolve_section(const Names& parts) {
  gst_init(nullptr, nullptr);
  const Scratch scratch;
  const auto wants = [&](const char* part) { return parts.empty() || std::ranges::count(parts, part) > 0; };
  if (wants("afir")) {
    print_head("Stereo at 48 kHz on one thread, milliseconds for each second",
               {"response", "block", "buffer", "cudaconvolve", "afir", "speed-up"});
    for (const auto& [seconds, block] : {std::pair{3.0, 256}, {3.0, 64}, {3.0, 2048}, {0.2, 256}, {10.0, 256}})
      for (const int buffer : {block, 4096}) race_afir(seconds, block, buffer);
  }
  print_head("A live block of 256 samples, which lasts 5333 microseconds",
             {"on", "channels", "response", "median", "p99", "longest"});
  if (wants("afir")) time_live("cpu", 2, 3);
  if (wants("cuda")) time_live("cuda", 64, 10);
}

}  // namespace spectral::bench
