// There and back on the GPU. The filters remove noise of deviation 0, so that each result can be checked against its
// input.
#include <spectral/overlap_add.h>

#include <cmath>

#include "bench/cufft_peer.h"
#include "bench/report.h"
#include "bench/sections.h"

namespace spectral::bench {
namespace {

const std::vector<Step> kLoop{Fft{}, Filter{.mode = FilterMode::wiener, .sigma = 0}, Ifft{}};

// Of the middle half, which rows cover in full. Elements of the result lie `stride` apart.
void check_round_trip(const Workload& workload, const std::byte* result, std::size_t stride = 1) {
  const std::size_t width = workload.cut.bytes ? 1 : 4;
  test::Bytes bytes(workload.input.size());
  test::Bytes all(bytes.size() * stride - width * (stride - 1));
  check(cudaMemcpy(all.data(), result, all.size(), cudaMemcpyDefault));
  for (std::size_t at = 0; at < bytes.size(); at += width) std::copy_n(&all[at * stride], width, &bytes[at]);
  const auto value = [&](const test::Bytes& in, std::size_t at) {
    return width == 1 ? static_cast<float>(in[at]) : reinterpret_cast<const float*>(in.data())[at];
  };
  for (std::size_t at = bytes.size() / width / 4; at < 3 * bytes.size() / width / 4; ++at) {
    if (!(std::abs(value(bytes, at) - value(workload.input, at)) < 5e-6))
      throw std::runtime_error(workload.name + " does not come back");
  }
}

// The last of `channels` channels holds the workload, and is taken.
double time_signal(const Workload& workload, const CufftPeer& peer, const std::shared_ptr<Gpu>& gpu, int channels) {
  const std::size_t bytes = workload.input.size() * channels;
  const auto input = gpu->allocate(bytes);
  const auto output = gpu->allocate(bytes);
  const std::ptrdiff_t last = std::ptrdiff_t{4} * (channels - 1);
  gpu->copy({input.get() + last, peer.input(), 4, workload.input.size() / 4, std::size_t{4} * channels, 4}, nullptr);
  Frames frames = std::get<Frames>(workload.source);
  frames.signal.channels = channels;
  frames.channels = {channels - 1};
  Plan plan({frames, kLoop}, gpu);
  const auto rows = gpu->allocate(plan.layout().frame_bytes() * workload.cut.rows);
  const auto view = std::get<SignalView>(workload.view(input.get()));
  SignalOverlapAdd adder(frames, plan.layout(), false, gpu);
  const double time = peer.microseconds([&] {
    plan.run(view, rows.get());
    adder.add(rows.get(), view, true, output.get());
  });
  check_round_trip(workload, output.get() + last, channels);
  return time;
}

double time_picture(const Workload& workload, const CufftPeer& peer, const std::shared_ptr<Gpu>& gpu) {
  Tiles tiles = std::get<Tiles>(workload.source);
  tiles.window = {WindowKind::sine};
  tiles.edges = Edges::reflect;
  Plan plan({tiles, kLoop}, gpu);
  const auto rows = gpu->allocate(plan.layout().frame_bytes());
  const auto output = gpu->allocate(workload.input.size());
  const auto view = std::get<PictureView>(workload.view(peer.input()));
  PictureOverlapAdd adder(tiles, plan.layout(), gpu);
  const double time = peer.microseconds([&] {
    plan.run(view, rows.get());
    adder.add(rows.get(), view, output.get() - static_cast<std::byte*>(peer.input()));
  });
  check_round_trip(workload, output.get());
  return time;
}

}  // namespace

void loops_section(const Names& workloads) {
  const std::shared_ptr<Gpu> gpu = Gpu::open();
  print_head(gpu->name() + ", transform, filter, inverse and overlap-add, microseconds",
             {"workload", "ours", "staged cuFFT", "speed-up", "one channel of eight", "copying all eight",
              "over that copy plus the mono loop"});
  for (const std::string& name : workloads.empty() ? Names{"music", "tile32"} : workloads) {
    const Workload workload(name);
    const CufftPeer peer(workload, *gpu);
    const std::size_t bytes = workload.input.size();
    const auto spare = gpu->allocate(16 * bytes);
    const double theirs = peer.time_loop(spare.get());
    check_round_trip(workload, spare.get());
    const double ours = workload.cut.bytes ? time_picture(workload, peer, gpu) : time_signal(workload, peer, gpu, 1);
    Names cells{name, fixed(ours), fixed(theirs), ratio(theirs / ours), "", "", ""};
    if (!workload.cut.bytes) {
      const double eight = time_signal(workload, peer, gpu, 8);
      const double copy = peer.microseconds([&] {
        gpu->copy({spare.get(), spare.get() + 8 * bytes, 8 * bytes}, nullptr);
      });
      std::ranges::copy(Names{fixed(eight), fixed(copy), ratio(eight / (copy + ours))}, cells.begin() + 4);
    }
    print_row(cells);
  }
}

}  // namespace spectral::bench
