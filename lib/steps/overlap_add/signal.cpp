#include <spectral/overlap_add.h>

#include "core/allocation.h"
#include "core/pimpl.h"
#include "core/steps.h"
#include "core/window.h"
#include "steps/frames/frames.h"
#include "steps/overlap_add/overlap_add.h"
#include "stream/carry.h"

namespace spectral {
namespace {

std::unique_ptr<Pass<SignalSumArgs>> make_signal_pass(const SignalSumShape& shape, const std::shared_ptr<Gpu>& gpu) {
  if (!gpu) return cpu::make_pass(shape);
  const auto blocks = [each = block_samples(sample_stride(shape.frames))](const SignalSumArgs& args) {
    return static_cast<int>(divide_up<Int64>(args.reach - args.begin, each)) * args.signals;
  };
  return make_gpu_pass<SignalSumArgs>(overlap_add_code(shape), blocks, gpu);
}

}  // namespace

struct SignalOverlapAdd::State {
  Frames frames;
  Axis axis;
  FrameSource source;
  SignalSumShape shape;
  std::vector<float> window;
  int ring_out = 0;
  float least_weight = 0;
  bool has_source = true;

  std::int64_t next_frame = 0;
  std::int64_t position = 0;  // Samples before this are out.
  std::int64_t carried_end = 0;
  Carry carry;  // The sums of the samples from `position` to there.

  struct Device {
    std::shared_ptr<Gpu> gpu;
    std::unique_ptr<Pass<SignalSumArgs>> add;
    std::unique_ptr<Pass<MeanArgs>> find_means;
    std::shared_ptr<float> window;
    std::shared_ptr<int> channels;
    std::shared_ptr<Complex<float>> means;
    std::int64_t mean_rows = 0;
  } on;

  std::int64_t start(std::int64_t frame) const { return frame * axis.step + axis.origin; }
  std::size_t carry_floats() const {
    return (std::size_t{1} * shape.frames.channels * shape.frames.parts + 1) * shape.span;
  }

  void set_least_weight(double share) {
    least_weight = static_cast<float>(std::max(share * highest_weight(window, axis.step), 1e-30));
  }

  Device prepare(const std::shared_ptr<Gpu>& gpu) const {
    // Of a channel that is listed twice, the last row counts.
    std::vector<int> channels = source.channels;
    for (auto own = channels.begin(); own != channels.end(); ++own) {
      if (std::find(own + 1, channels.end(), *own) != channels.end()) *own = -1;
    }
    return {gpu, make_signal_pass(shape, gpu), frames.remove_mean ? make_mean_pass(row_source(source), gpu) : nullptr,
            copy_to(gpu, window), copy_to(gpu, channels)};
  }
};

SignalOverlapAdd::SignalOverlapAdd(const Frames& given, const Layout& rows, bool rings_out,
                                   const std::shared_ptr<Gpu>& gpu) {
  const auto frames = std::get<Frames>(resolved(given));
  Layout expected = source_layout(frames);
  expected.taps = rows.taps;
  require(layout_of({Rows{rows}, {}}) == expected, "the frames are not of the shape that their source was cut into");
  require(!frames.signal.planar, "an overlap-add takes an interleaved signal");
  require(frames.pre_emphasis == 0, "an overlap-add cannot undo pre-emphasis: set pre-emphasis=0 on cudaframer");
  const bool is_fir = rows.taps > 0;
  require(!is_fir ||
              (frames.tail == Tail::pad && !frames.remove_mean && (!frames.center || frames.pad_mode == PadMode::zero)),
          "after mode=fir, set tail=pad pad-mode=zero remove-mean=false on cudaframer");
  const FrameSource source = frame_source(frames);
  state_ = std::make_unique<State>(State{frames,
                                         rows.x,
                                         source,
                                         {source.shape, rows.x.size + (is_fir ? rows.taps - 1 : 0), !is_fir},
                                         window_table(rows.window, rows.x.size),
                                         is_fir && rings_out ? rows.taps - 1 : 0});
  state_->set_least_weight(kLeastWeight);
  state_->on = state_->prepare(gpu);
  state_->carry = Carry(state_->carry_floats() * sizeof(float));
  state_->carry.on(gpu);
}

SignalOverlapAdd::SignalOverlapAdd(SignalOverlapAdd&& other) noexcept = default;
SignalOverlapAdd& SignalOverlapAdd::operator=(SignalOverlapAdd&& other) noexcept = default;
SignalOverlapAdd::~SignalOverlapAdd() = default;

SampleRange SignalOverlapAdd::next_samples(const SignalView& source, bool ended) const {
  const State& state = unmoved(state_);
  const auto clipped = [&](std::int64_t frame) {
    return std::clamp<std::int64_t>(state.start(frame), 0, source.length);
  };
  const std::int64_t begin = source.first_frame == state.next_frame ? std::max(state.position, source.first_sample)
                                                                    : clipped(source.first_frame);
  const std::int64_t end =
      ended ? source.length + (source.length > 0 ? state.ring_out : 0) : clipped(source.first_frame + source.frames);
  return {begin, std::max(begin, end)};
}

void SignalOverlapAdd::add(const void* rows, const SignalView& source, bool ended, void* output, void* stream) {
  State& state = unmoved(state_);
  State::Device& on = state.on;
  const SampleRange range = next_samples(source, ended);
  const std::int64_t count = source.frames * state.shape.frames.channels;
  require(source.signals == 1 || (!state.has_source && source.signals > 1 && source.first_frame == 0 && ended),
          "an overlap-add takes one signal at a time, not a batch of ", source.signals);
  require(source.frames >= 0 && count <= (1 << 30) / source.signals && source.frames * state.axis.step <= 1 << 30,
          "one overlap-add takes at most 2^30 rows and samples");
  const SampleRange framed = on.find_means && count > 0
                                 ? samples_read(state.frames, source.first_frame, source.frames, source.length)
                                 : SampleRange{};
  require(source.data != nullptr || !state.has_source ||
              (range.begin >= std::min(range.end, source.length) && framed.begin == framed.end),
          "the source's data is null, but samples are read from it");
  require(rows != nullptr || count == 0, "the rows are null, but the source names frames");
  require(output != nullptr || range.begin == range.end, "the output is null, but samples are due");
  if (source.first_frame != state.next_frame || range.begin != state.position) state.carried_end = range.begin;
  const std::int64_t last_end =
      source.frames > 0 ? state.start(source.first_frame + source.frames - 1) + state.shape.span : 0;
  const CarryView carried = state.carry.on(on.gpu);
  const SignalSumArgs args{
      .source = {static_cast<const Byte*>(source.data), source.first_sample, state.has_source ? source.length : 0, 0,
                 state.start(source.first_frame)},
      .rows = static_cast<const float*>(rows),
      .window = on.window.get(),
      .channels = on.channels.get(),
      .means =
          [&] {
            if (on.find_means && count > on.mean_rows)
              on.means = allocate_on<Complex<float>>(on.gpu, on.mean_rows = 2 * count);
            return on.means.get();
          }(),
      .carried = reinterpret_cast<const float*>(carried.earlier),
      .to_carry = reinterpret_cast<float*>(carried.later),
      .output = static_cast<Byte*>(output),
      .begin = range.begin,
      .carried_end = state.carried_end,
      .end = range.end,
      .reach = ended ? range.end
                     : std::clamp(std::max(last_end, state.carried_end), range.end, range.end + state.shape.span),
      .frames = static_cast<int>(source.frames),
      .mean_gain = 1 / (full_scale(state.frames.signal.format) * static_cast<float>(state.shape.frames.mixed)),
      .least_weight = state.least_weight,
      .signals = static_cast<int>(source.signals)};
  if (on.find_means && count > 0) on.find_means->run({args.source, static_cast<int>(count), on.means.get()}, stream);
  if ((count > 0 && args.reach > args.begin) || args.end > args.begin) {
    on.add->run(args, stream);
    state.carry.advance(std::max<std::int64_t>(source.frames, 1));
  }
  state.next_frame = source.first_frame + source.frames;
  state.position = range.end;
  state.carried_end = args.reach;
  if (ended) state.next_frame = state.position = state.carried_end = 0;
}

void OverlapAddAccess::drop_source(SignalOverlapAdd& adder, double least_share) {
  SignalOverlapAdd::State& state = unmoved(adder.state_);
  require(!state.frames.remove_mean, "frames without their source have no means to restore");
  state.has_source = false;
  state.set_least_weight(least_share);
  state.shape.batched = 1;
  state.on.add = make_signal_pass(state.shape, state.on.gpu);
}

void SignalOverlapAdd::move_to(const std::shared_ptr<Gpu>& gpu) {
  State& state = unmoved(state_);
  if (gpu == state.on.gpu) return;
  State::Device next = state.prepare(gpu);
  state.carry.on(gpu);
  state.on = std::move(next);
}

}  // namespace spectral
