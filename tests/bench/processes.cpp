// Whole gst-launch-1.0 processes, from their start to their end.
#include "bench/processes.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>

#include "bench/report.h"
#include "bench/sections.h"
#include "spectral/gpu.h"
#include "spectral/require.h"

namespace spectral::bench {
namespace {

constexpr int kPatience = 8;  // Seconds.

double processor_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

struct Job {
  std::string name;
  std::string line;
  double frequency;  // Of its peaks, in Hz or cycles a pixel.
  bool is_live = false;
  double dropped = 0;  // The share of results that is not written, to spare the disk.
};

// Infinite if the job outlasts our patience.
double time_job(const Job& job, const std::string& backend, int rounds) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    const double before = processor_seconds();
    bool ended = false;
    const double seconds = seconds_of([&] {
      ended = run_line(text(job.line, " ! cudafft backend=", backend,
                            " ! cudapeak post-messages=false ! identity drop-probability=", job.dropped,
                            " ! filesink async=false location=peaks"),
                       kPatience);
    });
    if (!ended) return HUGE_VAL;
    times.push_back(job.is_live ? processor_seconds() - before : seconds);
    if (!(std::abs(last_floats("peaks", 4)[0] / job.frequency - 1) < 0.02))
      throw std::runtime_error(job.name + " is wrong");
  }
  return quantile(times);
}

}  // namespace

Scratch::Scratch() : before_(std::filesystem::current_path()) {
  std::string name = std::filesystem::temp_directory_path() / "spectral-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  std::filesystem::current_path(folder_ = name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::current_path(before_, ignored);
  std::filesystem::remove_all(folder_, ignored);
}

bool run_line(const std::string& line, int patience) {
  const int status = WEXITSTATUS(std::system(text("timeout ", patience, " gst-launch-1.0 -q ", line).c_str()));
  if (status != 0 && status != 124) throw std::runtime_error("failed: " + line);
  return status == 0;
}

void write_tone(const char* name, int rate, int seconds) {
  run_line(text("audiotestsrc freq=1000 samplesperbuffer=", rate, " num-buffers=", seconds,
                " ! audio/x-raw,format=S16LE,channels=1,rate=", rate, " ! wavenc ! filesink location=", name));
}

std::vector<float> last_floats(const char* name, std::ptrdiff_t count) {
  std::vector<float> floats(count);
  std::ifstream(name, std::ios::binary)
      .seekg(-4 * count, std::ios::end)
      .read(reinterpret_cast<char*>(floats.data()), 4 * std::ssize(floats));
  return floats;
}

void auto_section(const Names& /*workloads*/) {
  const std::string card = Gpu::open()->name();
  const Scratch scratch;
  write_tone("short.wav", 44100, 10);
  write_tone("hour.wav", 16000, 3600);
  const std::string padded = " ! wavparse ! cudaframer frame-size=400 hop-size=50 fft-size=2048 center=false";
  const Job jobs[] = {{"a 10-second WAV", "filesrc location=short.wav ! wavparse ! cudaframer center=false", 1000},
                      {"an hour of padded at 16 kHz", "filesrc location=hour.wav" + padded, 1000},
                      {"a live microphone for 1 s, in processor time",
                       "audiotestsrc freq=1000 is-live=true num-buffers=44 ! cudaframer center=false", 1000, true},
                      {"a minute of 4K tile32 at 30 Hz",
                       "videotestsrc pattern=zone-plate kx=64 ! video/x-raw,format=GRAY8,width=3840,height=2160 ! "
                       "imagefreeze num-buffers=1800 ! cudatile2d overlap=0.5",
                       0.25, false, 0.98}};
  print_head(card + ", whole processes in seconds", {"job", "cpu", "cuda", "auto", "auto over the better"});
  for (const Job& job : jobs) {
    const double cuda = time_job(job, "cuda", job.dropped > 0 ? 1 : 3);
    const double automatic = time_job(job, "auto", job.dropped > 0 ? 1 : 3);
    const double cpu = time_job(job, "cpu", automatic < 0.2 ? 3 : 1);
    print_row({job.name, std::isinf(cpu) ? text("over ", kPatience) : fixed(cpu, 3), fixed(cuda, 3),
               fixed(automatic, 3), ratio(automatic / std::min(cpu, cuda))});
  }
}

void spectrum_section(const Names& /*workloads*/) {
  const Scratch scratch;
  write_tone("long.wav", 44100, 1200);
  const std::string source = "filesrc location=long.wav ! wavparse ! ";
  const std::string ours = source + "cudaframer overlap=0 center=false backend=cpu ! cudafft output=db ! ";
  const std::vector<double> seconds = median_seconds(
      {[&] { run_line(ours + "fakesink"); }, [&] { run_line(source + "spectrum bands=1025 ! fakesink"); },
       [&] { run_line(source + "fakesink"); }},
      3);
  run_line(ours + "filesink location=bins");
  const std::vector<float> bins = last_floats("bins", 1025);
  if (std::filesystem::file_size("bins") != std::size_t{1200} * 44100 / 2048 * 4100 ||
      std::ranges::max_element(bins) != bins.begin() + 46)
    throw std::runtime_error("the spectra in dB are wrong");
  print_head("20 minutes of 44.1 kHz to dB, 2048 points, whole processes in seconds",
             {"ours", "spectrum", "speed-up", "floor: reading the file"});
  print_row({fixed(seconds[0], 3), fixed(seconds[1], 3), ratio(seconds[1] / seconds[0]), fixed(seconds[2], 3)});
}

}  // namespace spectral::bench
