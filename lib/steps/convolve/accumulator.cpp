// A convolution in a Stream. The copies of the source, and not the blocks, say where a stretch of signal ends.
#include "stream/accumulator.h"

#include <list>

#include "steps/convolve/convolver.h"
#include "steps/overlap_add/overlap_add.h"
#include "stream/intake.h"
#include "stream/source_copy.h"

namespace spectral {
namespace {

class ConvolutionAccumulator final : public Accumulator {
 public:
  int own_kernels() const override { return 5; }

  void update(const Step& step, const Layout& input, Results& /*results*/) override {
    settings_ = std::get<Convolve>(step);
    routing_.emplace(settings_, static_cast<int>(input.rows_per_frame()));
    block_size_ = input.x.size;
    fade_length_ = std::max(64, input.rate / 50);
    output_ = std::make_shared<const Layout>(signal_layout({.channels = routing_->outputs(), .rate = input.rate}));
    has_news_ = true;
  }

  void add(const Batch& input, Link& link, Results& results) override {
    require(input.source != nullptr, "a convolution needs the signal of its blocks: put it in one stream with that");
    const auto& source = std::get<SignalCopy>(input.source->part);
    const Int64 length = source.base + source.length;
    const Block rows = intake_.take(input, link, [this](const std::shared_ptr<Gpu>&) { has_news_ = true; });
    if (input.frames > 0) {
      prepare();
      const auto* const blocks = reinterpret_cast<const float*>(intake_.workspace().place(rows, input.bytes()));
      convolve({blocks, Int64{block_size_} * routing_->inputs(), block_size_}, input.frames);
    }
    if (!source.ended) return give(length, results);
    if (source.is_reframed) return forget_padding();
    ring_out(length + (settings_.tail == Ringing::keep && length > 0 ? routing_->length() - 1 : 0), results);
    reset();
  }

  void finish(Results& /*results*/) override {}

  void reset() override {
    if (!voices_.empty()) voices_.erase(voices_.begin(), std::prev(voices_.end()));
    for (Voice& voice : voices_) voice.convolver.reset();
    position_ = end_ = 0;
    surplus_.reset();
    latest_ = {};
    has_news_ = true;
  }

 private:
  // The signal through one set of responses. All but the last are fading out.
  struct Voice {
    Convolver convolver;
    Ramp wet;
  };

  // Without a fade if `is_sudden`.
  Ramp ramp_to(const Ramp& now, double gain, bool is_sudden) const {
    const auto to = static_cast<float>(gain);
    if (is_sudden) return {to, to, fade_length_, fade_length_};
    return to == now.to ? now : Ramp{now.after(0), to, fade_length_, 0};
  }

  // Brings the voices in line with the settings and the device.
  void prepare() {
    if (!std::exchange(has_news_, false)) return;
    Workspace& on = intake_.workspace();
    const Convolver* const last = voices_.empty() ? nullptr : &voices_.back().convolver;
    const bool goes_on = last != nullptr && !surplus_ && last->block_size() == block_size_ && last->gpu() == on.gpu() &&
                         last->routing().outputs() == routing_->outputs();
    const bool is_sudden = position_ == 0 || !goes_on;
    if (!goes_on || last->routing() != *routing_) {
      Convolver next(*routing_, block_size_, on.gpu(), on.stream());
      if (position_ > 0) next.catch_up_with(*last, surplus_.value_or(0), on.stream());
      if (is_sudden) voices_.clear();
      for (Voice& voice : voices_) voice.wet = ramp_to(voice.wet, 0, false);
      voices_.push_back({std::move(next), ramp_to({}, 0, true)});
    }
    voices_.back().wet = ramp_to(voices_.back().wet, settings_.wet, is_sudden);
    dry_ = ramp_to(dry_, settings_.dry, is_sudden);
    surplus_.reset();
  }

  void convolve(const BlocksView& input, Int64 blocks) {
    Workspace& on = intake_.workspace();
    const Int64 samples = blocks * block_size_;
    latest_ = on.room_for_result(samples * output_->frame_bytes());
    for (Voice& voice : voices_) {
      const bool adds = &voice != &voices_.front();
      voice.convolver.run(
          input, blocks,
          {reinterpret_cast<float*>(latest_.writable()), voice.wet, adds ? ramp_to({}, 0, true) : dry_, adds},
          on.stream());
      voice.wet = advanced(voice.wet, samples);
    }
    on.finish();
    dry_ = advanced(dry_, samples);
    end_ += samples;
    while (voices_.size() > 1 && voices_.front().wet.done == voices_.front().wet.length) voices_.pop_front();
  }

  // What has been computed, up to `limit`. The rest of a last, padded block stays.
  void give(Int64 limit, Results& results) {
    const Int64 count = std::min(limit, end_) - position_;
    if (count <= 0) return;
    Batch& batch = results.emplace_back(Batch{output_, position_, count, position_ == 0});
    batch.contents = computed_contents(latest_, batch.bytes());
    position_ += count;
    latest_ = position_ < end_ ? Computed{advanced(latest_.block, static_cast<Int64>(batch.bytes())), latest_.downloads}
                               : Computed{};
  }

  // The signal goes on in blocks of another size.
  void forget_padding() {
    surplus_ = surplus_.value_or(0) + std::exchange(end_, position_) - position_;
    has_news_ = true;
  }

  void ring_out(Int64 limit, Results& results) {
    const Int64 most = std::max<Int64>(1, (1 << 20) / (output_->frame_bytes() * block_size_));
    for (give(limit, results); position_ < limit; give(limit, results)) {
      prepare();
      convolve({}, std::min(most, divide_up<Int64>(limit - position_, block_size_)));
    }
  }

  Convolve settings_;
  std::optional<Routing> routing_;
  int block_size_ = 1;
  int fade_length_ = 1;
  std::shared_ptr<const Layout> output_;
  bool has_news_ = false;
  Intake intake_;
  std::list<Voice> voices_;
  Ramp dry_;
  Int64 position_ = 0;            // The samples of the stretch that have left,
  Int64 end_ = 0;                 // those that have been computed,
  Computed latest_;               // and those between.
  std::optional<Int64> surplus_;  // The padding that the voices have taken, if the signal has been cut anew.
};

}  // namespace

std::unique_ptr<Accumulator> make_convolution_accumulator(const Convolve& /*settings*/, const Layout& /*input*/) {
  return std::make_unique<ConvolutionAccumulator>();
}

}  // namespace spectral
