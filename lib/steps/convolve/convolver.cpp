#include "steps/convolve/convolver.h"

#include "core/allocation.h"
#include "stream/blocks.h"

namespace spectral {
namespace {

// The two transforms of a level cost about as much as a dozen partitions.
constexpr int kGrowth = 8;
constexpr int kMostPartitions = 24;
// A level does all its work in one block, so it grows no further than this.
constexpr int kMostSize = 1 << 16;
// Samples of all channels: those taken at a time, and those kept for a response that takes this one's place.
constexpr Int64 kCpuSpan = 1 << 14;
constexpr Int64 kGpuSpan = 1 << 19;
constexpr Int64 kHistory = 1 << 20;

struct Partitions {
  int size;
  int count;
};

std::vector<Partitions> partitions_for(Int64 length, int block_size) {
  std::vector<Partitions> levels;
  for (int size = block_size;; size *= kGrowth) {
    const auto rest = static_cast<int>(divide_up<Int64>(length - (size - block_size), size));
    if (rest <= kMostPartitions || size > kMostSize / kGrowth) {
      levels.push_back({size, rest});
      return levels;
    }
    levels.push_back({size, kGrowth - 1});
  }
}

// Spectra of twice `size` points, of lines of floats.
Recipe spectra_of(int channels, int size, int frame_size) {
  return {Frames{.signal = {.channels = channels, .planar = true},
                 .frame_size = frame_size,
                 .hop_size = size,
                 .fft_size = 2 * size,
                 .window = {WindowKind::rectangular},
                 .center = frame_size > size,
                 .tail = Tail::pad},
          {Fft{}}};
}

ConvolutionPasses passes_on(const std::shared_ptr<Gpu>& gpu) {
  if (!gpu) return cpu::make_convolution_passes();
  const auto [deposit, multiply, mix] = convolution_code();
  return {make_item_pass<DepositArgs>(deposit, gpu), make_item_pass<ProductArgs>(multiply, gpu),
          make_item_pass<MixArgs>(mix, gpu)};
}

}  // namespace

std::array<PassCode, 3> convolution_code() {
  constexpr const char* kHeader = "steps/convolve/passes.h";
  return {item_pass_code(kHeader, "DepositArgs"), item_pass_code(kHeader, "ProductArgs"),
          item_pass_code(kHeader, "MixArgs")};
}

Convolver::Convolver(Routing routing, int block_size, const std::shared_ptr<Gpu>& gpu, void* stream)
    : routing_(std::move(routing)), gpu_(gpu), passes_(passes_on(gpu)) {
  const std::vector<Partitions> all = partitions_for(routing_.length(), block_size);
  const Int64 inputs = routing_.inputs();
  margin_ = all.back().size;
  span_ = round_up(divide_up(gpu ? kGpuSpan : kCpuSpan, std::max<Int64>(inputs, routing_.outputs())), margin_);
  capacity_ = round_up(std::max(routing_.length() + block_size, kHistory / inputs), span_);
  lines_ = allocate_on<float>(gpu, inputs * line_pitch());
  const std::vector<Path> paths = routing_.paths();
  paths_ = copy_to(gpu, paths);
  paths_each_ = static_cast<int>(paths.size()) / routing_.outputs();
  sums_ = allocate_on<Complex<float>>(gpu, (span_ + span_ / block_size) * routing_.outputs());
  const std::shared_ptr<float> taps = copy_to(gpu, routing_.taps());
  for (const auto& [size, count] : all)
    levels_.push_back(make_level(size, count, taps.get() + (size - block_size), stream));
}

Convolver::Level Convolver::make_level(int size, int count, const float* taps, void* stream) const {
  const auto frames = static_cast<int>(span_ / size);
  const int slots = round_up(count - 1 + frames, frames);
  const Int64 bins = size + 1;
  Level level{size,
              count,
              frames,
              slots,
              Plan(spectra_of(routing_.inputs(), size, 2 * size), gpu_),
              Plan({Rows{layout_of(spectra_of(1, size, 2 * size))}, {Ifft{}}}, gpu_),
              allocate_on<Complex<float>>(gpu_, bins * count * routing_.responses()),
              allocate_on<Complex<float>>(gpu_, bins * slots * routing_.inputs()),
              allocate_on<float>(gpu_, 4 * span_ * routing_.outputs())};
  // A signal of one channel for each response, as a matrix may have more of those than a signal has channels.
  Plan plan(spectra_of(1, size, size), gpu_);
  const Int64 offset = levels_.empty() ? 0 : size - block_size();
  plan.run(SignalView{.data = taps,
                      .length = routing_.length() - offset,
                      .frames = count,
                      .signals = routing_.responses(),
                      .signal_stride = 4 * routing_.length()},
           level.partitions.get(), stream);
  if (gpu_) gpu_->synchronize(stream);
  return level;
}

// For the frames that the samples from `begin` on have completed.
void Convolver::run_level(Level& level, Int64 begin, void* stream) {
  const Int64 first = begin / level.size;
  const auto frames = static_cast<int>(time_ / level.size - first);
  if (frames == 0) return;
  const int bins = level.size + 1;
  const Int64 outputs = routing_.outputs();
  level.forward.run(
      SignalView{lines_.get(), begin - begin % capacity_ - margin_, time_, 4 * line_pitch(), first, frames},
      level.spectra.get() + first % level.slots * routing_.inputs() * bins, stream);
  passes_.multiply->run({.spectra = level.spectra.get(),
                         .partitions = level.partitions.get(),
                         .paths = paths_.get(),
                         .sums = sums_.get(),
                         .first_frame = first,
                         .frames = frames,
                         .slots = level.slots,
                         .count = level.count,
                         .inputs = routing_.inputs(),
                         .outputs = routing_.outputs(),
                         .paths_each = paths_each_,
                         .bins = bins},
                        stream);
  level.inverse.run(RowsView{sums_.get(), frames * outputs},
                    level.results.get() + first % (Int64{2} * level.frames) * outputs * 2 * level.size, stream);
}

void Convolver::run(BlocksView input, Int64 blocks, Mix mix, void* stream) {
  for (const Int64 end = time_ + blocks * block_size(); time_ < end;) {
    const Int64 begin = time_;
    const auto samples = static_cast<int>(std::min(end - begin, span_ - begin % span_));
    if (begin > 0 && begin % capacity_ == 0) {
      const std::size_t pitch = 4 * line_pitch();
      copy_rows({lines_.get(), lines_.get() + capacity_, static_cast<std::size_t>(4 * margin_),
                 static_cast<std::size_t>(routing_.inputs()), pitch, pitch},
                gpu_, stream);
    }
    passes_.deposit->run({input, line_at(begin), line_pitch(), block_size(), routing_.inputs(), samples}, stream);
    if (input.data != nullptr) input.data += samples / block_size() * input.block_pitch;
    time_ += samples;
    for (Level& level : levels_) run_level(level, begin, stream);
    if (mix.samples == nullptr) continue;
    MixArgs args{.lines = line_at(begin),
                 .output = mix.samples,
                 .line_pitch = line_pitch(),
                 .first = begin,
                 .samples = samples,
                 .inputs = routing_.inputs(),
                 .outputs = routing_.outputs(),
                 .adds = mix.adds,
                 .wet = mix.wet,
                 .dry = mix.dry};
    for (const Level& level : levels_)
      args.levels[args.level_count++] = {level.results.get(), level.size, 2 * level.frames};
    passes_.mix->run(args, stream);
    mix = {mix.samples + args.items(), advanced(mix.wet, samples), advanced(mix.dry, samples), mix.adds};
  }
}

void Convolver::catch_up_with(const Convolver& other, Int64 surplus, void* stream) {
  const Int64 end = other.time_ - surplus;
  const Int64 kept = std::min({end, other.capacity_ - surplus, capacity_});
  const Int64 length = round_up<Int64>(kept, block_size());
  if (length == 0) return;
  std::vector<float> history(length * routing_.inputs());
  for (Int64 at = end - kept, count = 0; at < end; at += count) {
    count = std::min(end - at, other.capacity_ - at % other.capacity_);
    copy_now({&history[length - (end - at)], other.line_at(at), static_cast<std::size_t>(4 * count),
              static_cast<std::size_t>(routing_.inputs()), static_cast<std::size_t>(4 * length),
              static_cast<std::size_t>(4 * other.line_pitch())},
             other.gpu_);
  }
  const std::shared_ptr<float> placed = copy_to(gpu_, history);
  run({placed.get(), block_size(), length}, length / block_size(), {}, stream);
  if (gpu_) gpu_->synchronize(stream);
}

}  // namespace spectral
