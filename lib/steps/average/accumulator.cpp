// An average in a Stream. Its sums stay on the device that computes them, until a period ends.
#include <algorithm>
#include <numeric>

#include "core/geometry.h"
#include "core/steps.h"
#include "steps/average/average.h"
#include "stream/accumulator.h"

namespace spectral {
namespace {

class AverageAccumulator final : public Accumulator {
 public:
  void update(const Step& step, const Layout& input, Results& results) override {
    const auto& average = std::get<Average>(step);
    Layout output = averaged_layout(source_layout(Rows{input}));
    if (!output_ || output != *output_ || average.mode != average_.mode || average.alpha != average_.alpha) {
      flush(results);
      output_ = std::make_shared<const Layout>(std::move(output));
      rows_ = output_->rows_per_frame();
      length_ = output_->row_bytes() / 4;
      carry_ = Carry(sizeof(Sums) * rows_ * (length_ + 1));
      reset();
    }
    average_ = average;
  }

  void add(const Batch& input, Link& link, Results& results) override {
    if (input.frames == 0) return;
    Task task = link.task_for(input);
    const auto is_full = [&] { return average_.frames > 0 && frames_ >= average_.frames; };
    for (std::int64_t left = input.frames; left > 0; left -= task.frames, task.first_frame += task.frames) {
      if (is_full()) flush(results);
      task.frames = is_starting() ? 1 : average_.frames > 0 ? std::min(left, average_.frames - frames_) : left;
      task.chain->executor->execute(task, &carry_);
      frames_ += task.frames;
      if (is_starting()) start_rows();
    }
    if (is_full()) flush(results);
  }

  void flush(Results& results) override {
    if (std::exchange(frames_, 0) == 0) return;
    const std::optional<void*> stream = CallerStream::on(carry_.block().gpu);
    const Block result = stream ? finish_on_gpu(*stream) : finish_on_host();
    if (average_.mode != AverageMode::exponential) carry_.reset();
    results.push_back(make_batch(output_, result, 1));
    results.back().first_frame = periods_++;
  }

  void reset() override {
    carry_.reset();
    frames_ = periods_ = 0;
    unstarted_.resize(rows_);
    std::iota(unstarted_.begin(), unstarted_.end(), 0);
  }

 private:
  bool is_starting() const { return average_.mode == AverageMode::exponential && !unstarted_.empty(); }

  // Gives each row that has just had its first finite frame the weight of all the frames before that one.
  void start_rows() {
    auto* const counts = reinterpret_cast<Sums*>(carry_.edit());
    std::erase_if(unstarted_, [&](std::int64_t row) {
      if (frames_in(counts[row]) == 0) return false;
      // The total is yet to decay by this frame, unless the frame has closed a stretch.
      const double weight = (counts[row].total > 0 ? 1 - average_.alpha : 1) / average_.alpha;
      for (Sums& sums : std::span(counts + rows_ + row * length_, length_))
        sums.total += (sums.total + sums.stretch + sums.part) * weight;
      return true;
    });
  }

  FinishArgs finish_args(const Block& carried, std::byte* output) const {
    return {reinterpret_cast<const Sums*>(carried.data.get()),
            reinterpret_cast<float*>(output),
            rows_,
            length_,
            average_.mode,
            has_powers(*output_) ? output_->output : Output::power,
            average_.alpha,
            output_->min_db,
            fold_values(average_)};
  }

  Block finish_on_host() const {
    const Block carried = carry_.read();
    const std::shared_ptr<std::byte> bytes = pool_.take(output_->frame_bytes());
    const FinishArgs args = finish_args(carried, bytes.get());
    for (std::int64_t row = 0; row < rows_; ++row) finish_sums(args, row, 0, length_);
    return {bytes};
  }

  Block finish_on_gpu(void* stream) {
    const Block carried = carry_.block();
    if (!finish_) {
      const auto blocks = [](const FinishArgs& args) {
        return static_cast<int>(divide_up<Int64>(args.rows * args.length, kFinishThreads));
      };
      finish_ = make_gpu_pass<FinishArgs>(finish_code(), blocks, carried.gpu);
      gpu_pool_ = BlockPool(BlockPool::Kind::device, carried.gpu);
    }
    const std::shared_ptr<std::byte> bytes = gpu_pool_.take(output_->frame_bytes());
    finish_->run(finish_args(carried, bytes.get()), stream);
    return {bytes, carried.gpu};
  }

  Average average_;
  std::shared_ptr<const Layout> output_;
  std::int64_t rows_ = 0;    // In a frame.
  std::int64_t length_ = 0;  // Floats in a row.
  Carry carry_;
  std::int64_t frames_ = 0;  // In this period.
  std::int64_t periods_ = 0;
  std::vector<std::int64_t> unstarted_;  // The rows that have had no finite frame.
  BlockPool pool_;
  std::unique_ptr<Pass<FinishArgs>> finish_;  // These two serve a caller's stream.
  BlockPool gpu_pool_;
};

}  // namespace

PassCode finish_code() { return {"steps/average/fold.cuh", "FinishArgs", "finish_average(source)", kFinishThreads}; }

std::unique_ptr<Accumulator> make_average_accumulator() { return std::make_unique<AverageAccumulator>(); }

}  // namespace spectral
