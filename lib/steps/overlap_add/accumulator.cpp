// An overlap-add in a Stream. The copies of the source, and not the frames, say where a stretch of signal ends.
#include "stream/accumulator.h"

#include "steps/overlap_add/overlap_add.h"
#include "steps/overlap_add/signal_rebuilder.h"
#include "stream/intake.h"

namespace spectral {
namespace {

class OverlapAddAccumulator final : public Accumulator {
 public:
  int own_kernels() const override { return 1; }

  void update(const Step& step, const Layout& input, Results& /*results*/) override {
    settings_ = std::get<OverlapAdd>(step);
    if (std::exchange(input_, input) != input) picture_.reset();
  }

  void add(const Batch& input, Link& link, Results& results) override {
    require(input.source != nullptr || input.frames == 0,
            "an overlap-add needs the source of its rows: put it in one stream with that");
    if (!input.source) return;
    const Block rows = intake_.take(input, link, [this](const std::shared_ptr<Gpu>& gpu) {
      signal_.move_to(gpu);
      picture_.reset();
    });
    if (const auto* signal = std::get_if<SignalCopy>(&input.source->part))
      return add_frames(*signal, input, rows, results);
    add_tiles(std::get<PictureCopy>(input.source->part), input, rows, results);
  }

  void finish(Results& /*results*/) override {}
  void reset() override { signal_ = {}; }

 private:
  void add_frames(const SignalCopy& source, const Batch& input, const Block& rows, Results& results) {
    const Samples samples = signal_.add(source, {input_, input.first_frame, input.frames, rows, input.provenance},
                                        settings_.tail == Ringing::keep, intake_.workspace());
    if (samples.begin == samples.end) return;
    if (std::exchange(output_signal_, source.frames.signal) != source.frames.signal)
      signal_layout_ = std::make_shared<const Layout>(signal_layout(source.frames.signal));
    Batch& batch =
        results.emplace_back(Batch{signal_layout_, samples.begin, samples.end - samples.begin, samples.follows_gap});
    batch.contents = computed_contents(samples.data, batch.bytes());
  }

  void add_tiles(const PictureCopy& source, const Batch& input, const Block& rows, Results& results) {
    Workspace& on = intake_.workspace();
    const Picture& picture = source.tiles.picture;
    if (!picture_ || tiles_ != source.tiles) picture_.emplace(tiles_ = source.tiles, input_, on.gpu());
    const std::size_t bytes = source.arrangement.bytes;
    const std::byte* const pixels = on.place(source.pixels, bytes);
    const Computed result = on.room_for_result(bytes);
    if (dense_arrangement(picture).bytes < bytes) copy_rows({result.writable(), pixels, bytes}, on.gpu(), on.stream());
    picture_->add(on.place(rows, input_.frame_bytes()), view_of(pixels, source.arrangement, picture),
                  result.writable() - pixels, on.stream());
    on.finish();
    results.push_back({std::make_shared<const Layout>(picture_layout(bytes)), input.first_frame, 1, false,
                       computed_contents(result, bytes)});
  }

  OverlapAdd settings_;
  Layout input_;
  Intake intake_;

  SignalRebuilder signal_;
  std::optional<Signal> output_signal_;
  std::shared_ptr<const Layout> signal_layout_;

  std::optional<PictureOverlapAdd> picture_;
  Tiles tiles_;  // That one's.
};

}  // namespace

std::unique_ptr<Accumulator> make_overlap_add_accumulator(const OverlapAdd& /*settings*/, const Layout& /*input*/) {
  return std::make_unique<OverlapAddAccumulator>();
}

}  // namespace spectral
