// Many workloads on the GPU, each to several outputs. All cores make their plans, between the spells of timing.
#include <deque>
#include <future>
#include <thread>

#include "bench/cufft_peer.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "spectral/require.h"

namespace spectral::bench {
namespace {

struct Trial {
  // To complex spectra, to dB, and to each of `searches`.
  Trial(const std::string& name, const std::vector<Peaks>& searches, const std::shared_ptr<Gpu>& gpu) : workload(name) {
    std::vector<std::future<Plan>> made;
    const auto add = [&](const std::vector<Step>& steps) {
      made.push_back(std::async(std::launch::async, [&, steps] { return Plan({workload.source, steps}, gpu); }));
    };
    add({Fft{}});
    add({Fft{.output = Output::db}});
    for (const Peaks& peaks : searches) {
      if (workload.cut.bytes && peaks.prominence > 0) continue;
      add({Fft{}, this->searches.emplace_back(peaks)});
    }
    for (std::future<Plan>& plan : made) plans.push_back(plan.get());
  }

  std::vector<double> microseconds(const CufftPeer& peer) {
    const RowReader result = CufftPeer::reader(peer.spectra());
    std::vector<double> times;
    for (std::size_t index = 0; index < plans.size(); ++index) {
      times.push_back(peer.microseconds([&] { plans[index].run(workload.view(peer.input()), peer.spectra()); }));
      if (index == 0) workload.check_spectra("the GPU", result, true);
      if (index == 1) workload.check_decibels(result);
      if (index > 1) workload.check_peaks(result, searches[index - 2]);
    }
    return times;
  }

  Workload workload;
  std::vector<Peaks> searches;
  std::vector<Plan> plans;
};

void run_trials(std::span<const std::string> names, const std::vector<Peaks>& searches, const std::shared_ptr<Gpu>& gpu,
                const std::function<void(Trial&, const CufftPeer&)>& report) {
  while (!names.empty()) {
    std::vector<std::future<std::unique_ptr<Trial>>> trials;
    for (; !names.empty() && trials.size() < std::size_t{2} * std::thread::hardware_concurrency();
         names = names.subspan(1)) {
      trials.push_back(std::async(std::launch::async,
                                  [&, name = names[0]] { return std::make_unique<Trial>(name, searches, gpu); }));
    }
    for (const auto& trial : trials) trial.wait();
    for (auto& each : trials) {
      const std::unique_ptr<Trial> trial = each.get();
      report(*trial, CufftPeer(trial->workload, *gpu));
    }
  }
}

// Frames overlap by three quarters, and IQ and tiles by half.
Names usual_sizes() {
  constexpr int kFloats = 1 << 26;
  std::vector<int> sizes{37,   100,  243,  400,   441,   680,   1009,  1102,  2401,  3000,   3553,
                         3844, 4093, 6000, 10000, 12289, 19683, 68921, 44100, 96000, 100003, 1000000};
  for (int power = 5; power <= 24; ++power) sizes.push_back(1 << power);
  std::ranges::sort(sizes);
  Names names;
  for (const int size : sizes) names.push_back(text("frames:", size, ":", size / 4, ":", size, ":", kFloats / size));
  for (const int size : sizes) names.push_back(text("iq:", size, ":", size / 2, ":", size, ":", kFloats / 2 / size));
  for (const int size : {8, 16, 24, 31, 32, 37, 48, 64, 96, 100, 101, 128, 200, 256, 512, 1000, 1024, 2048})
    names.push_back(text("tiles:", size, ":", size / 2, ":3840:2160"));
  names.insert(names.end(), {"pictures:1920:1080:4", "pictures:3840:2160:1", "pictures:10243:1024:1"});
  return names;
}

}  // namespace

void sizes_section(const Names& workloads) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  print_head(gpu->name() + ", microseconds a workload", {"workload", "route", "to complex", "copy + cuFFT", "speed-up",
                                                         "dB over complex", "one peak over complex"});
  run_trials(workloads.empty() ? usual_sizes() : workloads, {{}}, gpu, [](Trial& trial, const CufftPeer& peer) {
    const std::vector<double> times = trial.microseconds(peer);
    const double staged = peer.time_staged();
    print_row({trial.workload.name, std::string(trial.plans[0].route()), fixed(times[0], 1), fixed(staged, 1),
               ratio(staged / times[0]), ratio(times[1] / times[0]), ratio(times[2] / times[0])});
  });
}

void outputs_section(const Names& workloads) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  print_head(gpu->name() + ", microseconds a workload",
             {"workload", "to complex", "over the floor", "to dB", "one peak", "over complex", "ten peaks", "over one",
              "ten with prominence=10", "over one"});
  const std::vector<Peaks> searches{{}, {.max_peaks = 10}, {.max_peaks = 10, .prominence = 10}};
  run_trials(
      workloads.empty() ? Workload::standard_names() : workloads, searches, gpu,
      [](Trial& trial, const CufftPeer& peer) {
        const std::vector<double> times = trial.microseconds(peer);
        Names cells{trial.workload.name, fixed(times[0], 1), ratio(times[0] / peer.time_floor()), fixed(times[1], 1)};
        for (std::size_t index = 2; index < times.size(); ++index)
          cells.insert(cells.end(), {fixed(times[index], 1), ratio(times[index] / times[index == 2 ? 0 : 2])});
        cells.resize(10);
        print_row(cells);
      });
}

}  // namespace spectral::bench
