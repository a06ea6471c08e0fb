// A Wiener filter that tracks the noise, in a Stream. What it has learnt stays on the device.
#include <algorithm>
#include <cmath>

#include "steps/filter/filter.h"
#include "stream/accumulator.h"
#include "stream/intake.h"

namespace spectral {
namespace {

// How long a sound may last before it counts as noise.
constexpr double kNoiseSeconds = 3;

// Frames that overlap by more than three quarters bring less that is new.
TrackRates rates_for(const Axis& axis) {
  const double news = std::min(4.0 * axis.step / axis.size, 1.0);
  const auto rate = [&](double frames) { return static_cast<float>(-std::expm1(-news / frames)); };
  return {.smoothing = rate(2.2), .noise = rate(16), .decision = rate(18), .trust = rate(20)};
}

class NoiseTracker final : public Accumulator {
 public:
  int own_kernels() const override { return 1; }

  void update(const Step& step, const Layout& input, Results& /*results*/) override {
    args_.least_gain = static_cast<float>(std::pow(10, -std::get<Filter>(step).reduction / 20));
    if (layout_ && *layout_ == input) return;
    layout_ = std::make_shared<const Layout>(input);
    args_.columns = input.frame_bytes() / 8;
    args_.rates = rates_for(input.x);
    // A window of only a few frames has no minimum to speak of.
    const double window = std::max(kNoiseSeconds * input.rate / kNoiseWindows, 1.0 * input.x.size) / input.x.step;
    args_.window_frames = static_cast<int>(std::clamp(window, 4.0, 1e9));
    carry_ = Carry(sizeof(BinPast) * args_.columns);
  }

  // An overlap-add needs each copy of the source, and cannot carry these settings on through a crossfade.
  void add(const Batch& input, Link& link, Results& results) override {
    Batch output{layout_, input.first_frame, input.frames, false, nullptr, input.source};
    if (input.frames > 0) output.contents = computed_contents(filter(input, link), input.bytes());
    results.push_back(std::move(output));
  }

  void reset() override { carry_.reset(); }

 private:
  Computed filter(const Batch& input, Link& link) {
    const Block rows = intake_.take(input, link, [this](const std::shared_ptr<Gpu>& gpu) {
      pass_ = gpu ? make_item_pass<TrackArgs>(tracking_code(), gpu) : cpu::make_tracking_pass();
    });
    Workspace& on = intake_.workspace();
    Computed result = on.room_for_result(input.bytes());
    const CarryView carried = carry_.on(on.gpu());
    args_.input = reinterpret_cast<const float*>(on.place(rows, input.bytes()));
    args_.output = reinterpret_cast<float*>(result.writable());
    args_.earlier = carried.frames > 0 ? reinterpret_cast<const float*>(carried.earlier) : nullptr;
    args_.later = reinterpret_cast<float*>(carried.later);
    args_.frames = static_cast<int>(input.frames);
    args_.first_in_window = static_cast<int>(carried.frames % args_.window_frames);
    pass_->run(args_, on.stream());
    on.finish();
    carry_.advance(input.frames);
    return result;
  }

  std::shared_ptr<const Layout> layout_;
  TrackArgs args_;
  Carry carry_;
  Intake intake_;
  std::unique_ptr<Pass<TrackArgs>> pass_;
};

}  // namespace

std::unique_ptr<Accumulator> make_noise_tracker() { return std::make_unique<NoiseTracker>(); }

PassCode tracking_code() { return item_pass_code("steps/filter/tracking.h", "TrackArgs"); }

}  // namespace spectral
