#include <cstring>

#include "bench/fftw_peer.h"
#include "bench/report.h"
#include "bench/sections.h"

namespace spectral::bench {

void cpu_section(const Names& workloads) {
  print_head("One CPU thread, nanoseconds a row",
             {"workload", "to complex", "FFTW", "speed-up", "floor: writing the result", "to the strongest peak"});
  for (const std::string& name : workloads) {
    const Workload workload(name);
    const Input input = workload.view(workload.input.data());
    const FftwPeer fftw(workload);
    Plan to_complex({workload.source, {Fft{}}});
    Plan to_peaks({workload.source, {Fft{}, Peaks{}}});
    std::vector<float> spectra(std::size_t{2} * workload.cut.bins() * workload.cut.rows);
    std::vector<float> peaks(std::size_t{4} * workload.cut.rows);
    const std::vector<double> seconds =
        median_seconds({[&] { std::memset(spectra.data(), 0xff, 4 * spectra.size()); }, [&] { fftw.run(); },
                        [&] { to_complex.run(input, spectra.data()); }, [&] { to_peaks.run(input, peaks.data()); }});
    const auto reader = [](const std::vector<float>& result) {
      return [&](std::int64_t row, std::span<float> floats) {
        std::copy_n(&result[row * floats.size()], floats.size(), floats.begin());
      };
    };
    fftw.check();
    workload.check_spectra("the CPU", reader(spectra), true);
    workload.check_peaks(reader(peaks));
    const auto each = [&](int job) { return fixed(seconds[job] * 1e9 / workload.cut.rows); };
    print_row({name, each(2), each(1), ratio(seconds[1] / seconds[2]), each(0), each(3)});
  }
}

}  // namespace spectral::bench
