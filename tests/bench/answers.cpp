// Log-mel, Welch and correlation on the GPU. The first two are checked against the CPU back end.
#include <cmath>
#include <cstdio>

#include "bench/cufft_peer.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "spectral/require.h"

namespace spectral::bench {
namespace {

// The speech workload, timed as CufftPeer does.
constexpr const char* kTorchaudio = R"(python3 -c '
import statistics, torch, torchaudio
mel = torchaudio.transforms.MelSpectrogram(16000, 400, hop_length=160, n_mels=80, center=False, norm="slaney", mel_scale="slaney").cuda()
signal = torch.rand(360000 * 160 + 240, device="cuda") * 2 - 1
zeros = torch.zeros(64 << 20, device="cuda")
times = []
for _ in range(34):
    zeros.sum()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    bands = mel(signal).clamp_(min=1e-10).log10_()
    end.record()
    end.synchronize()
    times.append(1000 * start.elapsed_time(end))
assert bands.shape == (80, 360000) and abs((10 ** bands).mean() / (50 / 40) - 1) < 0.05
print(statistics.median(times[3:]))')";

std::vector<float> fetch(const void* result, std::size_t count) {
  std::vector<float> floats(count);
  CufftPeer::reader(result)(0, floats);
  return floats;
}

void expect_close(const std::vector<float>& actual, const std::vector<float>& expected, const std::string& what) {
  if (test::relative_error(actual, std::vector<double>(expected.begin(), expected.begin() + std::ssize(actual))) > 1e-5)
    throw std::runtime_error(what + " is wrong");
}

void report(const char* job, const Plan& plan, double ours, const char* peer, double theirs) {
  print_row({job, std::string(plan.route()), fixed(ours, 1), peer, fixed(theirs, 1), ratio(theirs / ours)});
}

// Returns the CPU's result.
std::vector<float> time_steps(const Workload& workload, const CufftPeer& peer, const Recipe& recipe, Plan& plan,
                              double& time) {
  time = peer.microseconds([&] { plan.run(workload.view(peer.input()), peer.spectra()); });
  std::vector<float> expected(plan.layout().frame_bytes() / 4 * (plan.layout().is_counted ? 1 : workload.cut.rows));
  Plan(recipe).run(workload.view(workload.input.data()), expected.data());
  expect_close(fetch(peer.spectra(), expected.size()), expected, workload.name);
  return expected;
}

void log_mel(const std::shared_ptr<Gpu>& gpu) {
  Workload workload("speech");
  std::get<Frames>(workload.source).signal.rate = 16000;
  const Recipe recipe{workload.source, {Fft{}, Mel{.output = Output::log10}}};
  Plan plan(recipe, gpu);
  double ours = 0;
  time_steps(workload, CufftPeer(workload, *gpu), recipe, plan, ours);
  const std::unique_ptr<FILE, int (*)(FILE*)> python(popen(kTorchaudio, "r"), pclose);
  double theirs = NAN;
  const bool has_peer = python && std::fscanf(python.get(), "%lf", &theirs) == 1;
  report("speech to 80 log-mel bands", plan, ours, has_peer ? "torchaudio" : "no torchaudio", theirs);
}

void welch(const std::shared_ptr<Gpu>& gpu) {
  const Workload workload("music");
  const CufftPeer peer(workload, *gpu);
  const Recipe recipe{workload.source, {Fft{}, Average{}}};
  Plan plan(recipe, gpu);
  double ours = 0;
  const std::vector<float> expected = time_steps(workload, peer, recipe, plan, ours);
  const auto sums = gpu->allocate(4 * expected.size());
  const double theirs = peer.time_welch(sums.get());
  expect_close(fetch(sums.get(), expected.size() - 1), expected, "Welch by cuFFT");
  report("music to its mean power", plan, ours, "staged cuFFT", theirs);
}

// The reference is the same picture, two lines and three pixels on. Both sides have its spectra already.
void correlation(const std::shared_ptr<Gpu>& gpu) {
  const Workload workload("tile32");
  const CufftPeer peer(workload, *gpu);
  const std::size_t rows = workload.cut.rows;
  test::Bytes before = workload.input;
  std::rotate(before.begin(), before.begin() + std::ptrdiff_t{2} * workload.cut.stride + 3, before.end());
  const auto reference = gpu->allocate(peer.spectra_bytes());
  const auto spare = gpu->allocate(peer.spectra_bytes());
  const auto found = gpu->allocate(16 * rows);
  gpu->copy({spare.get(), before.data(), before.size()}, nullptr);
  Tiles tiles = std::get<Tiles>(workload.source);
  tiles.remove_mean = true;
  Plan plain({workload.source, {Fft{}}}, gpu);
  plain.run(workload.view(spare.get()), reference.get());
  const double theirs = peer.time_correlation(reference.get(), spare.get(), found.get());
  expect_close(fetch(found.get(), rows), std::vector<float>(rows, 2 * 32 + 3), "the correlation by cuFFT");

  Plan forward({tiles, {Fft{}}}, gpu);
  Plan back({Rows{forward.layout()}, {Correlate{}, Peaks{}}}, gpu);
  gpu->copy({spare.get(), before.data(), before.size()}, nullptr);
  forward.run(workload.view(spare.get()), reference.get());
  const double ours = peer.microseconds([&] {
    forward.run(workload.view(peer.input()), peer.spectra());
    back.run(RowsView{peer.spectra(), 1, reference.get()}, found.get());
  });
  const std::vector<float> slots = fetch(found.get(), 4 * rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (!(std::hypot(slots[4 * row] - 3, slots[4 * row + 1] - 2) < 0.2))
      throw std::runtime_error("the correlation is wrong");
  }
  report("tile32 to the peaks of its correlations", back, ours, "staged cuFFT", theirs);
}

}  // namespace

void answers_section(const Names& /*workloads*/) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  print_head(gpu->name() + ", microseconds", {"job", "route", "ours", "peer", "its time", "speed-up"});
  welch(gpu);
  correlation(gpu);
  log_mel(gpu);
}

}  // namespace spectral::bench
