// A Wiener filter on tiles that finds its noise or reads the pictures around its own, in a Stream.
#include <deque>
#include <optional>

#include "steps/filter/filter.h"
#include "steps/filter/tile_passes.h"
#include "stream/accumulator.h"
#include "stream/intake.h"

namespace spectral {
namespace {

class TileWiener final : public Accumulator {
 public:
  int own_kernels() const override {
    return static_cast<int>(layout_->grids.size()) * (1 + (filter_.depth > 1 ? 1 : 0) + (filter_.sigma < 0 ? 3 : 0));
  }

  void update(const Step& step, const Layout& input, Results& results) override {
    const auto& filter = std::get<Filter>(step);
    if (layout_ && *layout_ == input && filter == filter_) return;
    if (layout_ && (*layout_ != input || filter.depth != filter_.depth)) flush(results);
    layout_ = std::make_shared<const Layout>(input);
    filter_ = filter;
    passes_.reset();
  }

  void add(const Batch& input, Link& link, Results& results) override {
    const Block rows = intake_.take(input, link, [this](const std::shared_ptr<Gpu>&) { passes_.reset(); });
    threads_ = link.own_chain()->placement.threads;
    for (Int64 frame = 0; frame < input.frames; ++frame) {
      held_.push_back({advanced(rows, frame * layout_->frame_bytes()), input.first_frame + frame, input.source});
      while (std::ssize(held_) - next_ > filter_.depth / 2) give_next(results);
    }
  }

  void flush(Results& results) override {
    while (next_ < std::ssize(held_)) give_next(results);
    reset();
  }

  void reset() override {
    held_.clear();
    next_ = 0;
  }

 private:
  struct Held {
    Block rows;
    Int64 number;
    std::shared_ptr<const SourceCopy> source;
  };

  void give_next(Results& results) {
    Workspace& on = intake_.workspace();
    if (!passes_) passes_.emplace(filter_.sigma, *layout_, runner_.emplace(on.gpu(), threads_));
    const Int64 bytes = layout_->frame_bytes();
    std::vector<const Complex<float>*> pictures;
    for (const Held& held : held_)
      pictures.push_back(reinterpret_cast<const Complex<float>*>(on.place(held.rows, bytes)));
    const Computed result = on.room_for_result(bytes);
    runner_->start(on.stream());
    passes_->run(pictures, static_cast<int>(next_), reinterpret_cast<Complex<float>*>(result.writable()));
    on.finish();
    results.push_back({layout_, held_[next_].number, 1, false, computed_contents(result, bytes), held_[next_].source});
    if (++next_ <= filter_.depth / 2) return;
    held_.pop_front();
    --next_;
  }

  Filter filter_;
  std::shared_ptr<const Layout> layout_;
  Intake intake_;
  int threads_ = 1;
  std::optional<PassRunner> runner_;
  std::optional<TilePasses> passes_;
  std::deque<Held> held_;
  std::ptrdiff_t next_ = 0;  // The first of those that has no result yet.
};

}  // namespace

std::unique_ptr<Accumulator> make_tile_wiener() { return std::make_unique<TileWiener>(); }

}  // namespace spectral
