#include "stream/picture_queue.h"

#include <algorithm>
#include <deque>

#include "core/steps.h"
#include "stream/source_copy.h"

namespace spectral {
namespace {

using SharedCopy = std::shared_ptr<const SourceCopy>;

const PictureCopy& picture_in(const SharedCopy& copy) { return std::get<PictureCopy>(copy->part); }

// Pictures that are arranged alike.
class PicturesOperand final : public Operand {
 public:
  explicit PicturesOperand(const std::vector<SharedCopy>& copies) : own_(copies[0]) {
    const bool lie_together = std::ranges::all_of(
        copies, [&](const SharedCopy& copy) { return picture_in(copy).pixels.gpu == picture_in(own_).pixels.gpu; });
    for (const SharedCopy& copy : copies) {
      const PictureCopy& picture = picture_in(copy);
      blocks_.push_back(lie_together ? picture.pixels : download({picture.pixels}, picture.arrangement.bytes));
    }
  }

  std::shared_ptr<Gpu> gpu() const override { return blocks_[0].gpu; }

  Input place(std::int64_t /*first_frame*/, std::int64_t /*frames*/, Workspace& workspace) const override {
    const PictureCopy& own = picture_in(own_);
    std::vector<Bytes> pieces;
    for (const Block& block : blocks_) pieces.emplace_back(block.data.get(), own.arrangement.bytes);
    PictureView view = view_of(workspace.place(pieces, gpu()), own.arrangement, own.tiles.picture);
    view.pictures = std::ssize(pieces);
    view.picture_stride = static_cast<std::int64_t>(own.arrangement.bytes);
    return view;
  }

 private:
  SharedCopy own_;
  std::vector<Block> blocks_;
};

class PictureQueue final : public Accumulator {
 public:
  void update(const Step& step, const Layout& /*input*/, Results& results) override {
    const Neighbours neighbours = neighbours_of(step).value_or(Neighbours{});
    if (neighbours != neighbours_) finish(results);
    neighbours_ = neighbours;
  }

  void add(const Batch& input, Link& link, Results& results) override {
    const PictureCopy& picture = picture_in(input.source);
    if (!held_.empty()) {
      const PictureCopy& last = picture_in(held_.back().copy);
      if (last.tiles.picture != picture.tiles.picture || last.arrangement != picture.arrangement) finish(results);
    }
    held_.push_back({input.source, chain_for(link.join(input).value().chain, picture), input.first_frame});
    while (std::ssize(held_) - next_ > neighbours_.after) give_next(results);
  }

  void finish(Results& results) override {
    while (next_ < std::ssize(held_)) give_next(results);
    reset();
  }

  void reset() override {
    held_.clear();
    next_ = 0;
  }

 private:
  struct Held {
    SharedCopy copy;
    std::shared_ptr<const Chain> chain;  // With the settings that it came under.
    std::int64_t number;
  };

  // A picture leaves as it is arranged, which the recipe does not say.
  const std::shared_ptr<const Chain>& chain_for(const std::shared_ptr<const Chain>& joined,
                                                const PictureCopy& picture) {
    const auto bytes = static_cast<std::int64_t>(picture.arrangement.bytes);
    if (joined->layout->content != Content::samples) return joined;
    if (std::exchange(joined_, joined) != joined || arranged_->layout->frame_bytes() != bytes) {
      Chain chain = *joined;
      chain.layout = std::make_shared<const Layout>(picture_layout(bytes));
      arranged_ = std::make_shared<const Chain>(std::move(chain));
    }
    return arranged_;
  }

  void give_next(Results& results) {
    const auto& [before, after, stride, pads, holds_first] = neighbours_;
    const Held own = held_[next_];
    std::vector copies{own.copy};
    for (std::ptrdiff_t index = 0; index < std::min(std::ssize(held_), next_ + after + 1); ++index) {
      if (index != next_ || (holds_first && next_ == 0)) copies.push_back(held_[index].copy);
    }
    if (own.number % stride == before % stride && (pads || std::ssize(copies) == 1 + before + after)) {
      Task task{own.chain, std::make_shared<PicturesOperand>(copies)};
      results.push_back(
          {own.chain->layout, own.number / stride, 1, false, deferred_contents(std::move(task)), own.copy});
    }
    if (++next_ > before) held_.erase(held_.begin() + (--next_ > 0 && holds_first ? 1 : 0));
  }

  Neighbours neighbours_;
  std::deque<Held> held_;
  std::ptrdiff_t next_ = 0;  // The first of those whose result has not been given.
  std::shared_ptr<const Chain> joined_;
  std::shared_ptr<const Chain> arranged_;  // That, with the last picture's layout.
};

}  // namespace

std::unique_ptr<Accumulator> make_picture_queue() { return std::make_unique<PictureQueue>(); }

}  // namespace spectral
