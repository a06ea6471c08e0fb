#include "bench/cufft_peer.h"
#include "bench/report.h"
#include "bench/sections.h"

namespace spectral::bench {

void gpu_section(const Names& workloads) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  print_head(gpu->name() + ", microseconds a workload",
             {"workload", "route", "to complex", "copy + cuFFT", "LTO callback", "speed-up", "floor",
              "to the strongest peak", "best cuFFT + argmax", "speed-up"});
  for (const std::string& name : workloads.empty() ? Workload::standard_names() : workloads) {
    const Workload workload(name);
    const CufftPeer peer(workload, *gpu);
    const Input input = workload.view(peer.input());
    Plan to_complex({workload.source, {Fft{}}}, gpu);
    Plan to_peaks({workload.source, {Fft{}, Peaks{}}}, gpu);
    const double complex = peer.microseconds([&] { to_complex.run(input, peer.spectra()); });
    workload.check_spectra("the GPU", CufftPeer::reader(peer.spectra()), true);
    const double peaks = peer.microseconds([&] { to_peaks.run(input, peer.spectra()); });
    workload.check_peaks(CufftPeer::reader(peer.spectra()));
    const double staged = peer.time_staged();
    const double callback = peer.time_callback();
    const double argmax = std::min(peer.time_staged_strongest_bin(), peer.time_callback_strongest_bin());
    print_row({name, std::string(to_complex.route()), fixed(complex, 1), fixed(staged, 1), fixed(callback, 1),
               ratio(std::min(staged, callback) / complex), fixed(peer.time_floor(), 1), fixed(peaks, 1),
               fixed(argmax, 1), ratio(argmax / peaks)});
  }
}

}  // namespace spectral::bench
