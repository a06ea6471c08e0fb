// Every size, in GFlop/s.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "bench/cufft_peer.h"
#include "bench/fftw_peer.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "spectral/require.h"

namespace spectral::bench {
namespace {

Names all_sizes() {
  Names sizes;
  for (int power = 4; power <= 24; ++power) sizes.push_back(text(1 << power));
  for (const int size : {24,   60,   100,  243,  400,   441,   1000,  1009,  1102,   1536,
                         2401, 3000, 4099, 6000, 10000, 19683, 44100, 96000, 100003, 1000000})
    sizes.push_back(text(size));
  return sizes;
}

// Sweeps of different sizes may run side by side, and take turns on the GPU.
class GpuTurn {
 public:
  GpuTurn() { flock(file_, LOCK_EX); }
  ~GpuTurn() { close(file_); }

 private:
  int file_ = open("/proc/self/exe", O_RDONLY);
};

void measure(const std::shared_ptr<Gpu>& gpu, int size, bool iq) {
  const int rows = std::max(1, (1 << 25) / size / (iq ? 2 : 1));
  const Workload workload(text(iq ? "iq:" : "frames:", size, ":", size, ":", size, ":", rows));
  const Recipe recipe{workload.source, {Fft{}}};
  const std::size_t row_bytes = std::size_t{8} * workload.cut.bins();
  const std::shared_ptr<std::byte> input = gpu->allocate_pinned(workload.input.size());
  const std::shared_ptr<std::byte> output = gpu->allocate_pinned(row_bytes * rows);
  std::memcpy(input.get(), workload.input.data(), workload.input.size());
  const auto first_rows = [&](const void* data, int count) {
    auto view = std::get<SignalView>(workload.view(data));
    view.frames = count;
    return view;
  };

  const FftwPeer fftw(workload);
  Plan on_cpu(recipe);
  const std::vector<double> cpu =
      median_seconds({[&] { on_cpu.run(first_rows(input.get(), rows), output.get()); }, [&] { fftw.run(); }}, 3);
  const int rounds = size < 1 << 18 ? 31 : 1;
  const double one_on_cpu = median_seconds({[&] { on_cpu.run(first_rows(input.get(), 1), output.get()); }}, rounds)[0];
  fftw.check();
  workload.check_spectra("the CPU", host_reader(output.get()), true);
  std::memset(output.get(), 0xff, row_bytes * rows);

  Plan plan(recipe, gpu);
  const CufftPeer peer(workload, *gpu);
  const auto round_trip = [&](int count) {
    gpu->copy({peer.input(), input.get(), workload.input.size() / rows * count}, nullptr);
    plan.run(first_rows(peer.input(), count), peer.spectra());
    gpu->copy({output.get(), peer.spectra(), row_bytes * count}, nullptr);
    gpu->synchronize(nullptr);
  };
  const GpuTurn turn;
  const double ours = peer.microseconds([&] { plan.run(workload.view(peer.input()), peer.spectra()); }) / 1e6;
  const double with_transfers = median_seconds({[&] { round_trip(rows); }}, 3)[0];
  const double one_on_gpu = median_seconds({[&] { round_trip(1); }}, rounds)[0];
  workload.check_spectra("the GPU", host_reader(output.get()), true);
  const double theirs = peer.time_staged() / 1e6;

  const auto rate = [&](double seconds) {
    return fixed((iq ? 5 : 2.5) * size * std::log2(size) * rows / seconds / 1e9, 1);
  };
  print_row({text(size), iq ? "complex" : "real", std::string(plan.route()), rate(ours), rate(theirs),
             ratio(theirs / ours), rate(with_transfers), rate(cpu[0]), rate(cpu[1]), fixed(one_on_gpu * 1e6, 1),
             fixed(one_on_cpu * 1e6, 1)});
}

}  // namespace

void sweep_section(const Names& sizes) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  fftwf_set_timelimit(0.5);
  print_head(gpu->name() + ", GFlop/s on 128 MiB of Hann frames, and microseconds for one transform",
             {"size", "input", "route", "GPU", "copy + cuFFT", "speed-up", "GPU with transfers", "CPU", "FFTW",
              "one on the GPU with transfers", "one on the CPU"});
  for (const std::string& size : sizes.empty() ? all_sizes() : sizes) {
    for (const bool iq : {false, true}) measure(gpu, std::stoi(size), iq);
  }
}

}  // namespace spectral::bench
