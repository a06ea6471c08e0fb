// Whole jobs as users type them, against the same lines without our elements. Each is timed into a fakesink, and then
// run again into a file, which is checked.
#include <cmath>
#include <fstream>
#include <random>

#include "bench/processes.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "spectral/gpu.h"
#include "spectral/require.h"

namespace spectral::bench {
namespace {

constexpr const char* kSpeech = "filesrc location=hour.wav ! wavparse";
constexpr const char* kToSpeechPeaks = " ! cudaframer frame-size=400 hop-size=50 fft-size=2048 ! cudafft ! cudapeak";
constexpr std::size_t kPixels = std::size_t{3840} * 2160;

struct WholeJob {
  std::string name;
  std::string source;
  std::string ours;
  std::function<bool()> is_right;  // Of the file "result".
  std::string to_file = " ! filesink";
};

std::string read_file(const char* name) {
  std::string bytes(std::filesystem::file_size(name), '\0');
  std::ifstream(name, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

void repeat_file(const char* name, int times) {
  const std::string bytes = read_file(name);
  std::ofstream file(name, std::ios::binary);
  for (int turn = 0; turn < times; ++turn) file << bytes;
}

// Whether the table has a line for each frame of an hour, and 1000 Hz in the one in the middle.
bool has_speech_lines(int hop) {
  const std::string table = read_file("result");
  const std::size_t frames = std::size_t{3600} * 16000 / hop + 1;
  const std::string start = text("\n", frames / 2, ",1800.000000000,0,0,");
  const std::size_t middle = table.find(start);
  return static_cast<std::size_t>(std::ranges::count(table, '\n')) == frames + 1 && middle != std::string::npos &&
         std::abs(std::stod(table.substr(middle + start.size(), 20)) - 1000) < 1;
}

std::vector<WholeJob> speech_jobs() {
  write_tone("hour.wav", 16000, 3600);
  const auto has_tone = [] { return std::abs(last_floats("result", 40)[0] - 1000) < 1; };
  return {{"an hour of speech to peaks, hop 50", kSpeech, kToSpeechPeaks, has_tone},
          {"the same with post-messages=false", kSpeech, text(kToSpeechPeaks, " post-messages=false"), has_tone},
          {"the same as CSV", kSpeech, text(kToSpeechPeaks, " ! peakenc"), [] { return has_speech_lines(50); }}};
}

std::vector<WholeJob> radio_jobs() {
  const std::int16_t quarter_turns[] = {16384, 0, 0, 16384, -16384, 0, 0, -16384};
  std::ofstream("iq", std::ios::binary).write(reinterpret_cast<const char*>(quarter_turns), sizeof quarter_turns);
  for (int step = 0; step < 2; ++step) repeat_file("iq", 1 << 13);
  return {{"1 GiB of 16-bit IQ to Welch, in buffers of 4 KiB",
           "filesrc location=iq ! audio/x-raw,format=S16LE,channels=2,rate=20000000,layout=interleaved",
           " ! cudaframer iq=true frame-size=4096 ! cudafft ! cudaaverage", [] {
             const std::vector<float> powers = last_floats("result", 4096);
             return std::abs(powers[3072] / (1024 * 1024) - 1) < 0.01;
           }}};
}

// A texture that moves two pixels to the left in each picture, and starts anew after 20.
void write_film() {
  std::minstd_rand random(1);
  std::string texture(1000 * 540, '\0');
  for (char& value : texture) value = static_cast<char>(64 + random() % 128);
  {
    std::ofstream file("film.yuv", std::ios::binary);
    std::string picture(kPixels * 3 / 2, '\x80');
    for (std::size_t number = 0; number < 20; ++number) {
      for (std::size_t at = 0; at < kPixels; ++at)
        picture[at] = texture[at / 3840 / 4 * 1000 + (at % 3840 + 2 * number) / 4];
      file << picture;
    }
  }
  run_line(
      "filesrc location=film.yuv ! rawvideoparse width=3840 height=2160 framerate=30/1 ! openh264enc "
      "rate-control=off qp-min=24 qp-max=24 complexity=low ! filesink location=film.h264");
  repeat_file("film.h264", 30);
}

constexpr const char* kFilm = "filesrc location=film.h264 ! h264parse ! nvh264dec ! 'video/x-raw(memory:CUDAMemory)'";
constexpr const char* kDenoiser = " ! cudadenoise ! 'video/x-raw(memory:CUDAMemory)'";
constexpr const char* kDownload = " ! cudadownload ! video/x-raw ! queue ! identity eos-after=4 ! multifilesink";

bool is_like_picture(std::streamoff number) {
  const std::string picture = read_file("result");
  std::ifstream original("film.yuv", std::ios::binary);
  original.seekg(number * std::streamoff{kPixels} * 3 / 2);
  double error = 0;
  for (std::size_t at = 0; at < kPixels; ++at)
    error += std::abs(original.get() - static_cast<unsigned char>(picture.at(at)));
  return error < 12.0 * kPixels;
}

// The decoder is slower than the denoiser, so this repeats one of its pictures.
std::vector<WholeJob> frozen_jobs() {
  write_film();
  return {{"2000 4K pictures of NV12 in CUDA memory through cudadenoise",
           text(kFilm, " ! imagefreeze num-buffers=2000"), kDenoiser, [] { return is_like_picture(0); }, kDownload}};
}

std::vector<WholeJob> film_jobs() {
  write_film();
  const std::string motion = " ! cudatile2d overlap=0.5 remove-mean=true ! cudafft ! cudacorrelate ! cudapeak";
  const std::string one_picture = " ! identity eos-after=4 ! multifilesink";
  const auto has_motion = [] {
    const std::vector<float> slots = last_floats("result", 4000);
    return std::ranges::count_if(slots, [](float value) { return std::abs(value + 2) < 0.3; }) > 900;
  };
  const auto is_like_film = [] { return is_like_picture(2); };
  const auto has_arrows = [] {
    const std::string picture = read_file("result");
    std::size_t yellow = 0;
    for (std::size_t at = 0; at < picture.size(); at += 4)
      yellow += picture.compare(at, 3, "\x3c\xd2\xff") == 0 ? 1 : 0;
    return picture.size() == 4 * kPixels && yellow > 30000;
  };
  return {{"600 4K pictures from NVDEC to motion", kFilm, motion, has_motion, one_picture},
          {"the same through a Wiener filter of tiles, into CUDA memory", kFilm,
           " ! cudatile2d overlap=0.5 window=sine edges=reflect ! cudafft ! cudafftfilter mode=wiener ! cudaifft ! "
           "cudaoverlapadd ! 'video/x-raw(memory:CUDAMemory)'",
           is_like_film, kDownload},
          {"the same through cudadenoise", kFilm, kDenoiser, is_like_film, kDownload},
          {"their motion drawn by peakoverlay", kFilm, motion + " ! peakoverlay scale=4", has_arrows, one_picture}};
}

void check_job(const WholeJob& job) {
  run_line(job.source + job.ours + job.to_file + " location=result");
  if (!job.is_right()) throw std::runtime_error(job.name + " is wrong");
}

std::function<void()> into_fakesink(const std::string& line) {
  return [line] { run_line(line + " ! fakesink"); };
}

}  // namespace

void jobs_section(const Names& jobs) {
  const std::string card = Gpu::open()->name();
  const Scratch scratch;
  const std::string tiny = "audiotestsrc num-buffers=1 ! cudaframer backend=";
  const std::vector<double> starts = median_seconds({into_fakesink(tiny + "cuda"), into_fakesink(tiny + "cpu")}, 5);
  print_head(card + ", whole processes in seconds",
             {"job", "time", "CUDA's start", "without our elements", "over that, less the start"});
  for (const auto& [kind, make] :
       {std::pair{"speech", &speech_jobs}, {"radio", &radio_jobs}, {"film", &film_jobs}, {"frozen", &frozen_jobs}}) {
    if (!jobs.empty() && std::ranges::count(jobs, kind) == 0) continue;
    // The decoder starts CUDA too.
    const bool is_film = make == &film_jobs || make == &frozen_jobs;
    const double start = is_film ? 0 : starts[0] - starts[1];
    const int rounds = is_film ? 1 : 3;
    const std::vector<WholeJob> all = make();
    for (const WholeJob& job : all) check_job(job);
    std::vector<std::function<void()>> lines{into_fakesink(all[0].source)};
    for (const WholeJob& job : all) lines.push_back(into_fakesink(job.source + job.ours));
    const std::vector<double> seconds = median_seconds(lines, rounds);
    for (std::size_t index = 1; const WholeJob& job : all) {
      const double time = seconds[index++];
      print_row({job.name, fixed(time, 3), fixed(start, 3), fixed(seconds[0], 3), ratio((time - start) / seconds[0])});
    }
  }
}

void text_section(const Names& /*workloads*/) {
  const Scratch scratch;
  // With noise, every number has all its digits.
  run_line("audiomixer name=sum ! wavenc ! filesink location=hour.wav" + [] {
    std::string sources;
    for (const char* wave : {"freq=1000", "wave=white-noise volume=0.01"})
      sources +=
          text(" audiotestsrc ", wave,
               " samplesperbuffer=16000 num-buffers=3600 ! audio/x-raw,format=S16LE,channels=1,rate=16000 ! sum.");
    return sources;
  }());
  const std::string peaks =
      " ! cudaframer frame-size=128 hop-size=25 ! cudafft backend=cpu ! cudapeak post-messages=false";
  check_job({"peakenc", kSpeech, peaks + " ! peakenc", [] { return has_speech_lines(25); }});
  run_line(kSpeech + peaks + " ! gdppay ! filesink location=peaks");
  const std::string stored = "filesrc location=peaks blocksize=1048576 ! gdpdepay";
  const std::vector<double> seconds = median_seconds(
      {into_fakesink(stored), into_fakesink(stored + " ! peakenc"), into_fakesink(stored + " ! peakenc format=jsonl")},
      5);
  const auto each = [&](int job) { return fixed((seconds[job] - seconds[0]) * 1e9 / (3600.0 * 16000 / 25)); };
  print_head("peakenc, nanoseconds a line", {"CSV", "JSON Lines"});
  print_row({each(1), each(2)});
}

}  // namespace spectral::bench
