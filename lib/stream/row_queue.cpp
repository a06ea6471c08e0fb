#include "stream/row_queue.h"

#include <algorithm>

namespace spectral {
namespace {

class NeighbourOperand final : public Operand {
 public:
  NeighbourOperand(Block own, Block earlier, const Neighbours& neighbours, std::int64_t frame_bytes)
      : own_(std::move(own)), earlier_(std::move(earlier)), neighbours_(neighbours), frame_bytes_(frame_bytes) {}

  std::shared_ptr<Gpu> gpu() const override { return own_.gpu; }
  Input place(std::int64_t first_frame, std::int64_t frames, Workspace& workspace) const override {
    const auto place = [&](const Block& block, std::int64_t stride, std::int64_t each) {
      return workspace.place(advanced(block, first_frame * stride * frame_bytes_),
                             ((frames - 1) * stride + each) * frame_bytes_);
    };
    const auto& [before, after, stride, pads, holds_first] = neighbours_;
    return RowsView{place(own_, stride, 1 + after), frames,
                    before > 0 ? place(earlier_, holds_first ? 0 : stride, before) : nullptr};
  }

 private:
  Block own_;
  Block earlier_;
  Neighbours neighbours_;
  std::int64_t frame_bytes_;
};

}  // namespace

RowQueue::RowQueue(const Neighbours& neighbours, std::int64_t frame_bytes)
    : neighbours_(neighbours), frame_bytes_(frame_bytes), next_(neighbours.holds_first ? 0 : neighbours.before) {}

void RowQueue::append(const Block& rows, std::int64_t frames, const std::shared_ptr<Gpu>& gpu) {
  if (frames == 0) return;
  if (reads_in_place()) {
    runs_.push_back({rows, end_, end_ + frames});
    end_ += frames;
    return;
  }
  const auto write = [&](const Block& from, std::int64_t count) {
    FrameRun& kept = runs_.back();
    const auto copy = from.gpu == gpu ? copy_within : copy_now;
    copy({const_cast<std::byte*>(kept.block.data.get()) + (kept.end - kept.begin) * frame_bytes_, from.data.get(),
          static_cast<std::size_t>(count * frame_bytes_)},
         gpu ? gpu : from.gpu);
    kept.end += count;
    room_ -= count;
  };
  if (room_ < frames || runs_.back().block.gpu != gpu) {
    const FrameRun old = runs_.empty() ? FrameRun{} : runs_.back();
    if (old.block.gpu != gpu) pool_ = BlockPool(gpu ? BlockPool::Kind::device : BlockPool::Kind::host, gpu);
    const std::int64_t begin = std::min(next_ - neighbours_.before, end_);
    room_ = 2 * (end_ - begin + frames);
    runs_ = {{{pool_.take(room_ * frame_bytes_), gpu}, begin, begin}};
    if (begin < end_) write(advanced(old.block, (begin - old.begin) * frame_bytes_), end_ - begin);
  }
  write(rows, frames);
  end_ += frames;
}

void RowQueue::append_zeros(std::int64_t frames, const std::shared_ptr<Gpu>& gpu) {
  const auto zeros = std::make_shared<std::vector<std::byte>>(frames * frame_bytes_);
  append({{zeros, zeros->data()}}, frames, gpu);
}

void RowQueue::push(const Batch& input) {
  const Block rows = input.block();
  if (neighbours_.pads && end_ == 0 && input.frames > 0) append_zeros(neighbours_.before, rows.gpu);
  waiting_.push_back({{.first_frame = input.first_frame, .frames = input.frames, .source = input.source}, end_});
  append(rows, input.frames, rows.gpu);
}

void RowQueue::end() {
  has_ended_ = true;
  if (neighbours_.pads && end_ > 0) append_zeros(neighbours_.after, std::shared_ptr(runs_.back().block.gpu));
}

const RowQueue::FrameRun& RowQueue::run_with(std::int64_t frame) const {
  return *std::ranges::find_if(runs_, [&](const FrameRun& run) { return frame < run.end; });
}

std::optional<RowQueue::Ready> RowQueue::take() {
  const auto& [before, after, stride, pads, holds_first] = neighbours_;
  for (; !waiting_.empty(); waiting_.pop_front()) {
    Batch batch = waiting_.front().batch;
    const std::int64_t begin = waiting_.front().begin;
    if (batch.frames == 0) {
      waiting_.pop_front();
      return Ready{batch, nullptr};
    }
    if (begin + batch.frames + after > end_ && !has_ended_) break;
    const std::int64_t end = std::min(begin + batch.frames, end_ - after);
    if (next_ >= end) continue;
    const std::int64_t first_earlier = holds_first ? 0 : next_ - before;
    const FrameRun& own = run_with(next_);
    const FrameRun& earlier = run_with(first_earlier);
    batch.first_frame = (batch.first_frame + next_ - begin) / stride;
    batch.frames = &own == &earlier || holds_first ? divide_up<std::int64_t>(end - next_, stride) : 1;
    const auto operand = std::make_shared<NeighbourOperand>(
        advanced(own.block, (next_ - own.begin) * frame_bytes_),
        advanced(earlier.block, (first_earlier - earlier.begin) * frame_bytes_), neighbours_, frame_bytes_);
    next_ += batch.frames * stride;
    return Ready{batch, operand};
  }
  if (reads_in_place()) {
    std::erase_if(runs_, [&](const FrameRun& run) {
      return neighbours_.holds_first ? run.begin > 0 : run.end <= next_ - neighbours_.before;
    });
  }
  return std::nullopt;
}

}  // namespace spectral
