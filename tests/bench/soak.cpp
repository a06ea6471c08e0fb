// A day of stream time, and a thousand starts and stops.
#include <unistd.h>

#include <fstream>

#include "bench/report.h"
#include "bench/sections.h"
#include "elements/chain.h"

#ifdef SPECTRAL_BENCH_GPU
#include <cuda_runtime_api.h>
#endif

namespace spectral::bench {
namespace {

Names memory_in_use([[maybe_unused]] bool on_gpu) {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  std::size_t free = 0;
  std::size_t total = 0;
#ifdef SPECTRAL_BENCH_GPU
  if (on_gpu) cudaMemGetInfo(&free, &total);
#endif
  return {fixed(pages * getpagesize() / (1 << 20), 1), fixed(static_cast<double>(total - free) / (1 << 20))};
}

void report(const std::string& backend, const std::string& after, const std::string& drift) {
  const Names memory = memory_in_use(backend == "cuda");
  print_row({backend, after, memory[0], memory[1], drift});
}

void day(const std::string& backend) {
  constexpr guint64 kRate = 11025;
  test::Chain chain("cudaframer frame-size=1024 overlap=0 center=false backend=" + backend +
                        " ! cudafft ! cudapeak interval=1000000000",
                    text("audio/x-raw, format=F32LE, channels=1, layout=interleaved, rate=", kRate));
  gst_bus_set_flushing(chain.get(), TRUE);
  test::Channels second{test::tone(1000.0 / kRate, kRate)};
  const test::Bytes bytes = test::encode(Frames{}, second);
  for (guint64 seconds = 1; seconds <= guint64{24} * 3600; ++seconds) {
    chain.push(test::to_buffer(bytes, (seconds - 1) * GST_SECOND));
    const std::vector<gst::Buffer> peaks = chain.take();
    if (peaks.empty() || std::abs(test::to_floats(test::to_bytes(peaks[0].get()))[0] - 1000) > 0.2)
      throw std::runtime_error("a peak of the soak is wrong");
    const guint64 frame = (seconds - 1) * kRate / 1024;
    if (seconds == 3600 || seconds == guint64{24} * 3600)
      report(backend, text(seconds / 3600, " h"),
             text(GST_CLOCK_DIFF(((frame * 1024 + 512) * GST_SECOND + kRate / 2) / kRate, peaks[0]->pts)));
  }
}

void cycles(const std::string& backend) {
  const test::Pipeline pipeline("audiotestsrc num-buffers=4 ! cudaframer backend=" + backend +
                                " ! cudafft ! cudapeak ! appsink name=sink sync=false");
  for (int cycle = 1; cycle <= 1000; ++cycle) {
    const std::vector<gst::Buffer> peaks = pipeline.collect();
    if (peaks.empty() || std::abs(test::to_floats(test::to_bytes(peaks.at(peaks.size() / 2).get()))[0] - 440) > 5)
      throw std::runtime_error("a peak after a restart is wrong");
    pipeline.set_state(GST_STATE_NULL);
    if (cycle == 100 || cycle == 1000) report(backend, text(cycle, " starts"), "");
  }
}

}  // namespace

void soak_section(const Names& backends) {
  gst_init(nullptr, nullptr);
  print_head("Frames to peaks, memory in MiB",
             {"backend", "after", "resident on the host", "on the GPU", "drift in ns"});
  for (const std::string& backend : backends.empty() ? Names{"cpu", test::any_gpu() ? "cuda" : "auto"} : backends) {
    day(backend);
    cycles(backend);
  }
}

}  // namespace spectral::bench
