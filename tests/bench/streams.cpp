// Whole pipelines, from host memory to a sink that maps every result.
#include <cstring>
#include <deque>
#include <filesystem>
#include <thread>

#include "bench/cufft_peer.h"
#include "bench/report.h"
#include "bench/sections.h"
#include "elements/chain.h"
#include "elements/launch.h"

namespace spectral::bench {
namespace {

const std::string kToPeaks = " ! cudafft ! cudapeak post-messages=false";

// A workload as a stream that repeats it. Signals have 16 bits.
class Stream {
 public:
  Stream(const Workload& workload, const std::string& rest, bool is_live)
      : workload_(workload),
        chain_(std::visit(
                   []<class Kind>(const Kind& source) -> std::string {
                     if constexpr (std::is_same_v<Kind, Rows>)
                       return "";
                     else
                       return test::launch(source);
                   },
                   workload.source) +
                   " " + rest + " name=last",
               caps(), is_live),
        bytes_(workload.input) {
    if (!workload.cut.bytes) {
      bytes_.resize(bytes_.size() / 2);
      for (std::size_t at = 0; at < bytes_.size() / 2; ++at) {
        reinterpret_cast<std::int16_t*>(bytes_.data())[at] =
            static_cast<std::int16_t>(reinterpret_cast<const float*>(workload.input.data())[at] * 32768);
      }
    }
    gst_harness_set_drop_buffers(chain_.harness(), TRUE);
    chain_.probe("last", [this](GstBuffer* buffer) {
      const gst::Mapping mapping(buffer);
      if (GST_BUFFER_OFFSET(buffer) < (workload_.cut.bytes ? 1U : workload_.cut.rows))
        first_.insert(first_.end(), mapping.bytes().begin(), mapping.bytes().end());
    });
  }

  // In buffers of `each` bytes, which come from the allocator on offer if `takes_offer`.
  void cut(std::size_t each, bool takes_offer) {
    const gst::Caps own(gst_caps_from_string(caps().c_str()));
    const gst::Query query(gst_query_new_allocation(own.get(), FALSE));
    GstAllocator* allocator = nullptr;
    if (takes_offer && gst_pad_peer_query(chain_.harness()->srcpad, query.get()) != FALSE)
      gst_query_parse_nth_allocation_param(query.get(), 0, &allocator, nullptr);
    const gst::Object<GstAllocator> owner(allocator);
    for (std::size_t at = 0; at < bytes_.size(); at += std::min(each, bytes_.size())) {
      const std::size_t size = std::min(each, bytes_.size() - at);
      gst_buffer_fill(buffers_.emplace_back(gst_buffer_new_allocate(allocator, size, nullptr)).get(), 0, &bytes_[at],
                      size);
    }
  }

  const std::vector<gst::Buffer>& buffers() const { return buffers_; }
  void push(const gst::Buffer& buffer) const { chain_.push(gst::Buffer(gst_buffer_ref(buffer.get()))); }

  void play(int repeats) const {
    for (int repeat = 0; repeat < repeats; ++repeat) {
      for (const gst::Buffer& buffer : buffers_) push(buffer);
    }
    gst_pad_peer_query(chain_.harness()->srcpad, gst::Query(gst_query_new_drain()).get());
  }

  // Input bytes a second, once the plan is compiled and the pools are filled.
  double rate(int repeats) const {
    play(repeats / 4);
    return static_cast<double>(bytes_.size()) * repeats / seconds_of([&] { play(repeats); });
  }

  void check(bool peaks = true) {
    if (const std::string error = chain_.error(); !error.empty()) throw std::runtime_error(error);
    if (peaks) return workload_.check_peaks(host_reader(first_.data()));
    workload_.check_spectra("a pipeline", host_reader(first_.data()), true);
  }

 private:
  std::string caps() const {
    if (!workload_.cut.bytes) return test::caps_of({SampleFormat::s16, workload_.cut.iq ? 2 : 1});
    return text("video/x-raw, format=GRAY8, framerate=30/1, width=", workload_.cut.stride,
                ", height=", workload_.input.size() / workload_.cut.stride);
  }

  const Workload& workload_;
  std::vector<std::byte> first_;  // The results of the first pass.
  test::Chain chain_;
  test::Bytes bytes_;
  std::vector<gst::Buffer> buffers_;
};

void throughput(Gpu& gpu) {
  constexpr std::size_t kBytes = 8 << 20;
  const auto device = gpu.allocate(kBytes);
  const auto pinned = gpu.allocate_pinned(kBytes);
  const std::vector<std::byte> pageable(kBytes, std::byte{1});
  const auto transfer = [&](void* to, const void* from) {
    gpu.copy({to, from, kBytes}, nullptr);
    gpu.synchronize(nullptr);
  };
  const std::vector<double> limits = median_seconds(
      {[&] { transfer(device.get(), pinned.get()); }, [&] { transfer(pinned.get(), device.get()); }}, 31);
  const double copy = median_seconds({[&] { std::memcpy(pinned.get(), pageable.data(), kBytes); }}, 31)[0];
  print_head(gpu.name() + ", whole pipelines in GB/s", {"job", "buffers", "rate", "limit", "its rate", "share"});
  const auto report = [&](const char* job, const char* buffers, double rate, const char* limit, double seconds) {
    print_row({job, buffers, fixed(rate / 1e9, 1), limit, fixed(kBytes / seconds / 1e9, 1),
               fixed(100 * rate * seconds / kBytes) + "%"});
  };
  const Workload tiles("tile32");
  const Workload radio("iq:4096:2048:4096:1023");
  for (const auto& [job, workload] :
       {std::pair{"4K GRAY8, tile32 to peaks", &tiles}, {"16-bit IQ, 4096 points to peaks", &radio}}) {
    for (const bool takes_offer : {true, false}) {
      Stream stream(*workload, "backend=cuda" + kToPeaks, false);
      stream.cut(-1, takes_offer);
      report(job, takes_offer ? "8 MiB, ours" : "8 MiB, pageable", stream.rate(200),
             takes_offer ? "pinned upload" : "memcpy", takes_offer ? limits[0] : copy);
      stream.check();
    }
  }
  Stream small(radio, "backend=cuda" + kToPeaks, false);
  small.cut(4096, false);
  report("16-bit IQ, 4096 points to peaks", "4 KiB, pageable", small.rate(50), "memcpy", copy);
  small.check();
  const Workload padded("frames:400:50:2048:4096");
  Stream spectra(padded, "backend=cuda ! cudafft", false);
  spectra.cut(-1, true);
  report("padded to complex spectra, counting those", "400 KiB, ours", spectra.rate(100) / 100 * 8200,
         "pinned download", limits[1]);
  spectra.check(false);
}

void latency(const std::shared_ptr<Gpu>& gpu) {
  print_head("Live, from a buffer's push to its peak, 2048 points, microseconds", {"backend", "median", "p99"});
  const auto report = [](const std::string& name, const std::function<void(std::size_t)>& each) {
    std::vector<double> times(2000);
    for (std::size_t at = 0; at < times.size(); ++at) times[at] = 1e6 * seconds_of([&] { each(at); });
    print_row({name, fixed(quantile(times), 1), fixed(quantile(times, 0.99), 1)});
  };
  const auto device = gpu->allocate(8192);
  const auto pinned = gpu->allocate_pinned(4096);
  const auto queue = gpu->create_stream();
  Plan copy({Frames{.frame_size = 4, .center = false}, {}}, gpu);
  report("the bare round trip: 4 KiB up, a kernel, 16 bytes down", [&](std::size_t) {
    gpu->copy({device.get(), pinned.get(), 4096}, queue.get());
    copy.run(SignalView{.data = device.get(), .length = 4, .frames = 1}, device.get() + 4096, queue.get());
    gpu->copy({pinned.get(), device.get() + 4096, 16}, queue.get());
    gpu->synchronize(queue.get());
  });
  const Workload workload("frames:2048:2048:2048:2000");
  for (const std::string backend : {"cuda", "cpu", "auto"}) {
    Stream stream(workload, "backend=" + backend + kToPeaks, true);
    stream.cut(4096, false);
    report(backend, [&](std::size_t at) { stream.push(stream.buffers()[at]); });
    stream.check();
  }
}

double free_mib() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<double>(free) / (1 << 20);
}

void crowd() {
  constexpr int kStreams = 64;
  constexpr int kRepeats = 100;
  const Workload workload("frames:400:50:2048:4096");
  std::deque<Stream> streams;
  const double before = free_mib();
  for (int index = 0; index < kStreams; ++index) {
    streams.emplace_back(workload, "backend=cuda" + kToPeaks, true).cut(-1, true);
    streams.back().play(1);
  }
  const double seconds = seconds_of([&] {
    std::vector<std::jthread> threads;
    for (const Stream& stream : streams) threads.emplace_back([&] { stream.play(kRepeats); });
  });
  print_head("64 streams of padded to peaks in one process",
             {"device memory, MiB a stream", "million frames a second in all"});
  print_row(
      {fixed((before - free_mib()) / kStreams, 2), fixed(1e-6 * kStreams * kRepeats * workload.cut.rows / seconds)});
  for (Stream& stream : streams) stream.check();
}

void compile_times(const std::shared_ptr<Gpu>& gpu) {
  g_autofree char* folder = g_dir_make_tmp(nullptr, nullptr);
  g_setenv("XDG_CACHE_HOME", folder, TRUE);
  print_head("Making a plan to peaks, milliseconds", {"workload", "cold", "cached"});
  for (const std::string name : {"padded", "speech", "tile64"}) {
    const Recipe recipe{Workload(name).source, {Fft{}, Peaks{}}};
    const auto time = [&] { return fixed(1e3 * seconds_of([&] { Plan(recipe, gpu).route(); })); };
    print_row({name, time(), time()});
  }
  std::filesystem::remove_all(folder);
  g_unsetenv("XDG_CACHE_HOME");
}

}  // namespace

void streams_section(const Names& /*workloads*/) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  gst_init(nullptr, nullptr);
  throughput(*gpu);
  latency(gpu);
  crowd();
  compile_times(gpu);
}

}  // namespace spectral::bench
