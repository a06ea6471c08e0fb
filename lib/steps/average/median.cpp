// A median in a Stream. Its frames stay on the device that computes them.
#include "steps/average/median.h"

#include <algorithm>

#include "core/allocation.h"
#include "core/geometry.h"
#include "core/steps.h"
#include "steps/average/average.h"
#include "stream/accumulator.h"
#include "stream/intake.h"

namespace spectral {
namespace {

class MedianAccumulator final : public Accumulator {
 public:
  int own_kernels() const override { return 1; }

  void update(const Step& step, const Layout& input, Results& results) override {
    if (!output_ || input != input_) {
      flush(results);
      input_ = input;
      output_ = std::make_shared<const Layout>(averaged_layout(source_layout(Rows{input})));
      columns_ = {.count = output_->frame_bytes() / 4};
      powers_.reset();
      histogram_.reset();
      room_ = 0;
      reset();
    }
    period_ = std::get<Average>(step).frames;
  }

  void add(const Batch& input, Link& link, Results& results) override {
    const Block rows = intake_.take(input, link, [this](const std::shared_ptr<Gpu>& gpu) { move_to(gpu); });
    Workspace& on = intake_.workspace();
    const auto is_full = [&] { return period_ > 0 && frames_ >= period_; };
    for (Int64 done = 0, count = 0; done < input.frames; done += count) {
      if (is_full()) flush(results);
      if (columns_.frames == kStoredFrames) spill();
      count = std::min<Int64>(
          {input.frames - done, kStoredFrames - columns_.frames, period_ > 0 ? period_ - frames_ : kStoredFrames});
      make_room(columns_.frames + static_cast<int>(count));
      const std::byte* const own = on.place(advanced(rows, done * input_.frame_bytes()), count * input_.frame_bytes());
      store_->run({reinterpret_cast<const float*>(own), powers_.get() + columns_.frames * columns_.count,
                   count * columns_.count, input_.output},
                  on.stream());
      on.finish();
      columns_.frames += static_cast<int>(count);
      frames_ += count;
    }
    if (is_full()) flush(results);
  }

  void flush(Results& results) override {
    if (frames_ == 0) return;
    if (columns_.has_histogram != 0) spill();
    Workspace& on = intake_.workspace();
    const Computed result = on.room_for_result(output_->frame_bytes(), true);
    select_->run({columns(), reinterpret_cast<float*>(result.writable()), output_->output, output_->min_db},
                 on.stream());
    on.finish();
    results.push_back({output_, periods_++, 1, false, computed_contents(result, output_->frame_bytes())});
    frames_ = columns_.frames = columns_.has_histogram = 0;
  }

  void reset() override { frames_ = periods_ = columns_.frames = columns_.has_histogram = 0; }

 private:
  Columns columns() const {
    Columns all = columns_;
    all.powers = powers_.get();
    all.histogram = histogram_.get();
    return all;
  }

  // Room for `rows` of all columns on `gpu`, which starts with the `kept` rows of `old`.
  template <class T>
  std::shared_ptr<T> moved(const std::shared_ptr<T>& old, Int64 kept, Int64 rows, const std::shared_ptr<Gpu>& gpu) {
    std::shared_ptr<T> room = allocate_on<T>(gpu, rows * columns_.count);
    copy_now({room.get(), old.get(), kept * columns_.count * sizeof(T)}, gpu ? gpu : intake_.workspace().gpu());
    return room;
  }

  void move_to(const std::shared_ptr<Gpu>& gpu) {
    const auto [store, spill, select] = median_code();
    store_ = make_item_pass<StoreArgs>(store, gpu);
    spill_ = make_item_pass<SpillArgs>(spill, gpu);
    select_ = make_item_pass<MedianArgs>(select, gpu);
    if (powers_) powers_ = moved(powers_, columns_.frames, room_, gpu);
    if (histogram_) histogram_ = moved(histogram_, kBuckets, kBuckets, gpu);
  }

  void make_room(int frames) {
    if (frames <= room_) return;
    const int room = std::min({std::max(frames, 2 * room_), kStoredFrames, period_ > 0 ? period_ : kStoredFrames});
    powers_ = moved(powers_, columns_.frames, room, intake_.workspace().gpu());
    room_ = room;
  }

  void spill() {
    if (!histogram_) histogram_ = moved(histogram_, 0, kBuckets, intake_.workspace().gpu());
    spill_->run({columns()}, intake_.workspace().stream());
    intake_.workspace().finish();
    columns_.frames = 0;
    columns_.has_histogram = 1;
  }

  Layout input_;
  std::shared_ptr<const Layout> output_;
  int period_ = 0;
  Int64 frames_ = 0;  // In this period.
  Int64 periods_ = 0;
  Columns columns_;
  int room_ = 0;  // For so many frames in `powers_`.
  std::shared_ptr<float> powers_;
  std::shared_ptr<unsigned> histogram_;
  Intake intake_;
  std::unique_ptr<Pass<StoreArgs>> store_;
  std::unique_ptr<Pass<SpillArgs>> spill_;
  std::unique_ptr<Pass<MedianArgs>> select_;
};

}  // namespace

void check_median(const Average& average, const Layout& powers) {
  constexpr Int64 kMostBytes = Int64{1} << 32;
  require(has_powers(powers), "mode=median takes spectra or bands, whose values have no sign: use another mode");
  const bool spills = average.frames == 0 || average.frames > kStoredFrames;
  const Int64 most = kMostBytes / powers.frame_bytes();
  require((spills ? kStoredFrames + kBuckets : average.frames) <= most, "mode=median of ", powers.frame_bytes() / 4,
          " bins a frame would take over 4 GiB: use fewer bins, or set frames to at most ",
          std::min<Int64>(most, kStoredFrames));
}

std::unique_ptr<Accumulator> make_median_accumulator() { return std::make_unique<MedianAccumulator>(); }

std::array<PassCode, 3> median_code() {
  constexpr const char* kHeader = "steps/average/median.h";
  return {item_pass_code(kHeader, "StoreArgs"), item_pass_code(kHeader, "SpillArgs"),
          item_pass_code(kHeader, "MedianArgs")};
}

}  // namespace spectral
