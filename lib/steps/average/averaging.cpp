#include "steps/average/averaging.h"

#include "core/allocation.h"

namespace spectral {
namespace {

// Rows stay in the cache until they are joined. A GPU needs enough of them to keep all its teams busy.
constexpr Int64 kCpuBytes = 256 << 10;
constexpr Int64 kGpuBytes = 6 << 20;
constexpr Int64 kMostRows = 1 << 14;
// A part is summed in single precision, so it stands for no more frames than this.
constexpr int kMostFrames = 256;
// So few frames are done sooner with a team each.
constexpr int kFewFrames = 128;

static_assert(sizeof(Sums) == 4 * sizeof(float), "carry_bytes() counts on this");

template <class T>
SumsView<T> view_of(T* sums, int channels) {
  return {sums, sums != nullptr ? sums + channels : nullptr};
}

}  // namespace

Averaging::Averaging(const Program& program, int channels, bool is_one_frame, const std::shared_ptr<Gpu>& gpu)
    : channels_(channels),
      row_floats_(row_bytes(program.stages.back()) / 4),
      most_rows_(static_cast<int>(
          std::max<Int64>(1, std::min((gpu ? kGpuBytes : kCpuBytes) / (4 * row_floats_), kMostRows) / channels))),
      most_repeatable_frames_(
          static_cast<int>(std::max<Int64>(1, kRepeatableJobBytes / row_bytes(program.source) / channels))),
      rows_(allocate_on<float>(gpu, row_floats_ * channels * most_rows_)),
      sums_(is_one_frame ? nullptr : allocate_on<Sums>(gpu, (row_floats_ + 1) * channels)),
      joiner_(mergers(gpu).joiner(std::get<FoldStage>(program.stages.back()).shape, gpu)) {}

void Averaging::size_chunk(JoinArgs& chunk, int frames_left, bool folds, bool is_repeatable) const {
  if (!folds || (is_repeatable && frames_left <= std::min(kFewFrames, most_rows_))) {
    chunk.frames = chunk.singles =
        std::min({frames_left, most_rows_, is_repeatable ? most_repeatable_frames_ : most_rows_});
    return;
  }
  const int each = chunk.frames_per_part;
  chunk.singles = std::min({round_up(chunk.first, each) - chunk.first, frames_left, most_rows_});
  chunk.frames = std::min(frames_left, chunk.singles + (most_rows_ - chunk.singles) * each);
}

void Averaging::run(Executable& executable, const Job& job, const std::optional<Carry>& carry,
                    const std::function<SourceArgs(Int64 frame)>& source_from) const {
  const int frames = job.rows / channels_;
  const bool folds = executable.folds_frames();
  const Carry outer = carry.value_or(Carry{});
  JoinArgs chunk{.rows = rows_.get(), .channels = channels_, .values = std::get<FoldStage>(job.stages.back()).values};
  if (outer.frames > 0) chunk.earlier = view_of(static_cast<const Sums*>(outer.earlier), channels_);
  if (folds && !carry)
    chunk.frames_per_part = divide_up(frames, most_rows_ * divide_up(frames, most_rows_ * kMostFrames));
  for (int done = 0, turn = 0; done < frames; done += chunk.frames, turn = 1 - turn) {
    chunk.first = static_cast<int>((outer.frames + done) % (Int64{chunk.frames_per_part} * kStretchParts));
    size_chunk(chunk, frames - done, folds, carry.has_value());
    const auto fold = [&](int first, int end, int group) {
      if (first == end) return;
      executable.run({source_from(done + first), job.stages, (end - first) * channels_,
                      reinterpret_cast<Byte*>(rows_.get() + row_floats_ * channels_ * first), job.stream, group,
                      channels_});
    };
    fold(0, chunk.singles, 1);
    fold(chunk.singles, chunk.frames, chunk.frames_per_part);
    if (done + chunk.frames < frames) {
      chunk.later = {sums_.get() + Int64{turn} * channels_, sums_.get() + Int64{2} * channels_};
    } else {
      chunk.later = view_of(static_cast<Sums*>(outer.later), channels_);
      chunk.output = reinterpret_cast<float*>(job.output);
    }
    joiner_->run(chunk, job.stream);
    chunk.earlier = {chunk.later.counts, chunk.later.values};
  }
}

Carry Averaging::after_own(const Carry& carry) const {
  const Int64 own = row_floats_ * channels_;
  return {carry.frames, carry.earlier != nullptr ? static_cast<const Sums*>(carry.earlier) + own : nullptr,
          carry.later != nullptr ? static_cast<Sums*>(carry.later) + own : nullptr};
}

}  // namespace spectral
