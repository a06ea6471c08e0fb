#include <cstring>

#include "bench/fftw_peer.h"
#include "bench/report.h"
#include "bench/sections.h"

namespace spectral::bench {

void cpu_section(const Names& workloads) {
  print_head("One CPU thread, nanoseconds a row",
             {"workload", "to complex", "FFTW", "speed-up", "floor: writing the result", "one peak over complex",
              "ten peaks over complex", "gain from two threads"});
  for (const std::string& name : workloads.empty() ? Workload::standard_names() : workloads) {
    const Workload workload(name);
    const Input input = workload.view(workload.input.data());
    const FftwPeer fftw(workload);
    Plan to_complex({workload.source, {Fft{}}});
    Plan to_peaks({workload.source, {Fft{}, Peaks{}}});
    const Peaks ten{.max_peaks = 10};
    Plan to_ten({workload.source, {Fft{}, ten}});
    std::vector<float> spectra(std::size_t{2} * workload.cut.bins() * workload.cut.rows);
    Plan on_two({workload.source, {Fft{}}}, nullptr, 2);
    std::vector<float> shared(spectra.size());
    std::vector<float> peaks(std::size_t{4} * workload.cut.rows);
    std::vector<float> more_peaks(ten.max_peaks * peaks.size());
    const std::vector<double> seconds =
        median_seconds({[&] { std::memset(spectra.data(), 0xff, 4 * spectra.size()); }, [&] { fftw.run(); },
                        [&] { to_complex.run(input, spectra.data()); }, [&] { to_peaks.run(input, peaks.data()); },
                        [&] { on_two.run(input, shared.data()); }, [&] { to_ten.run(input, more_peaks.data()); }});
    fftw.check();
    workload.check_spectra("the CPU", host_reader(spectra.data()), true);
    workload.check_spectra("two threads", host_reader(shared.data()), true);
    workload.check_peaks(host_reader(peaks.data()));
    workload.check_peaks(host_reader(more_peaks.data()), ten);
    const auto each = [&](int job) { return fixed(seconds[job] * 1e9 / workload.cut.rows); };
    print_row({name, each(2), each(1), ratio(seconds[1] / seconds[2]), each(0), ratio(seconds[3] / seconds[2]),
               ratio(seconds[5] / seconds[2]), ratio(seconds[2] / seconds[4])});
  }
}

}  // namespace spectral::bench
