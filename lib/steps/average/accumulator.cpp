// An average in a Stream. Its sums stay on the device that computes them, until a period ends.
#include <algorithm>
#include <numeric>

#include "core/steps.h"
#include "steps/average/average.h"
#include "stream/accumulator.h"

namespace spectral {
namespace {

double in_unit_of(const Layout& layout, double power) {
  if (layout.domain == Domain::correlation || layout.output == Output::power) return power;
  if (layout.output == Output::magnitude) return std::sqrt(power);
  if (layout.output == Output::db) return std::max(10 * std::log10(power), layout.min_db);
  return layout.output == Output::ln ? std::log(power) : std::log10(power);
}

double frames_in(const Sums& count) { return count.total + count.stretch + count.part; }

class AverageAccumulator final : public Accumulator {
 public:
  void update(const Step& step, const Layout& input, Results& results) override {
    const auto& average = std::get<Average>(step);
    Layout output = averaged_layout({}, source_layout(Rows{input}));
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
    const Block carried = carry_.read();
    const auto* const counts = reinterpret_cast<const Sums*>(carried.data.get());
    const std::shared_ptr<std::byte> bytes = pool_.take(output_->frame_bytes());
    for (std::int64_t row = 0; row < rows_; ++row)
      read_row(counts[row], counts + rows_ + row * length_, reinterpret_cast<float*>(bytes.get()) + row * length_);
    if (average_.mode != AverageMode::exponential) carry_.reset();
    results.push_back(make_batch(output_, {bytes}, 1));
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

  // A row without a finite frame is NaN.
  void read_row(const Sums& count, const Sums* sums, float* out) const {
    const AverageMode mode = average_.mode;
    const FoldValues values = fold_values(average_);
    const double part_decay = fold_decay(mode, count.part, values);
    const double stretch_decay = fold_decay(mode, count.stretch + count.part, values);
    const double frames = frames_in(count);
    const double gain = mode == AverageMode::mean ? 1 / frames : mode == AverageMode::max ? 1 : average_.alpha;
    for (std::int64_t at = 0; at < length_; ++at) {
      const double power = whole_sum(mode, sums[at], part_decay, stretch_decay) * gain;
      out[at] = frames > 0 ? static_cast<float>(in_unit_of(*output_, power)) : NAN;
    }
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
};

}  // namespace

std::unique_ptr<Accumulator> make_average_accumulator() { return std::make_unique<AverageAccumulator>(); }

}  // namespace spectral
