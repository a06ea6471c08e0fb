// Interleaved channels on the GPU.
#include <cstring>

#include "bench/cufft_peer.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "spectral/require.h"

namespace spectral::bench {

void channels_section(const Names& workloads) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  print_head(gpu->name() + ", interleaved float channels to complex spectra, microseconds",
             {"workload", "channels", "taken", "time", "as many mono streams", "cost",
              "floor: sectors read and result written"});
  for (const std::string& name : workloads.empty() ? Names{"music", "speech"} : workloads) {
    const Workload workload(name);
    const CufftPeer peer(workload, *gpu);
    Plan mono({workload.source, {Fft{}}}, gpu);
    const double each = peer.microseconds([&] { mono.run(workload.view(peer.input()), peer.spectra()); });
    workload.check_spectra("the GPU", CufftPeer::reader(peer.spectra()));
    const double write_time = peer.time_floor();
    for (const auto& [channels, taken] : {std::pair{8, 8}, {2, 1}, {4, 1}, {8, 1}}) {
      // The last channel holds the workload.
      const auto input = gpu->allocate(workload.input.size() * channels);
      const auto output = gpu->allocate(peer.spectra_bytes() * taken);
      check(cudaMemset(input.get(), 0, workload.input.size() * channels));
      gpu->copy({input.get() + std::ptrdiff_t{4} * (channels - 1), peer.input(), 4, workload.input.size() / 4,
                 std::size_t{4} * channels, 4},
                nullptr);
      Frames frames = std::get<Frames>(workload.source);
      frames.signal.channels = channels;
      if (taken == 1) frames.channels = {channels - 1};
      Plan plan({frames, {Fft{}}}, gpu);
      const double time = peer.microseconds([&] { plan.run(workload.view(input.get()), output.get()); });
      workload.check_spectra("the GPU", [&, taken = taken](std::int64_t row, std::span<float> floats) {
        CufftPeer::reader(output.get())(row * taken + taken - 1, floats);
      });
      // Up to eight channels share each 32-byte sector, so all are read.
      const double floor = write_time * (taken + 1.0 * channels * std::ssize(workload.input) /
                                                     static_cast<double>(peer.spectra_bytes()));
      print_row({name, text(channels), text(taken), fixed(time), fixed(each * taken), ratio(time / (each * taken)),
                 fixed(floor)});
    }
  }
}

}  // namespace spectral::bench
