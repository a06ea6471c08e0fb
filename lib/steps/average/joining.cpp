// Cuts a job into chunks whose partial sums fit in the cache, and joins each chunk to the sums so far.
#include "core/allocation.h"
#include "steps/average/average.h"

namespace spectral {
namespace {

// Rows stay in the cache until they are joined. A GPU needs enough of them to keep all its teams busy.
constexpr Int64 kCpuBytes = 256 << 10;
constexpr Int64 kGpuBytes = 6 << 20;
constexpr Int64 kMostRows = 1 << 14;
// A part is summed in single precision, so it stands for no more frames than this.
constexpr int kMostFrames = 256;
// Likewise for the parts in a stretch. Longer stretches let a block of the GPU join them all at once.
constexpr int kMostParts = 64;
// So few frames are done sooner with a team each.
constexpr int kFewFrames = 128;

std::unique_ptr<Pass<JoinArgs>> make_join_pass(const FoldShape& shape, const std::shared_ptr<Gpu>& gpu) {
  if (!gpu) return cpu::make_pass(shape);
  const int blocks = divide_up(shape.length + 1, kJoinSide);
  return make_gpu_pass<JoinArgs>(
      join_code(shape), [blocks](const JoinArgs& args) { return args.channels * blocks; }, gpu);
}

class Joining final : public Executable {
 public:
  Joining(std::unique_ptr<Executable> inner, const Program& program, const FoldShape& shape, Int64 frame_rows,
          const std::shared_ptr<Gpu>& gpu)
      : inner_(std::move(inner)),
        channels_(program.rows_per_frame),
        row_floats_(shape.length + 1),
        carried_counts_(program.first_row),
        carried_values_(frame_rows + Int64{program.first_row} * shape.length),
        most_rows_(static_cast<int>(
            std::max<Int64>(1, std::min((gpu ? kGpuBytes : kCpuBytes) / (4 * row_floats_), kMostRows) / channels_))),
        rows_(allocate_on<float>(gpu, row_floats_ * channels_ * most_rows_)),
        sums_(program.source.grid_rows > 0 ? nullptr : allocate_on<Sums>(gpu, (row_floats_ + 1) * channels_)),
        join_(make_join_pass(shape, gpu)) {}

  Route route() const override {
    Route route = inner_->route();
    if (route.name != "simd") ++route.kernels;
    return route;
  }

  // With a carry, frames are summed in a fixed order. Without one, parts and stretches are as long as suits the job.
  void run(const Job& job) override {
    require(sums_ || job.frames == 1, "an average takes one picture a run, not a batch of ", job.frames);
    const bool is_repeatable = job.carry.later != nullptr;
    JoinArgs chunk{
        .rows = rows_.get(), .channels = channels_, .values = job.program.stages.back().values.as<FoldValues>()};
    if (job.carry.frames > 0) chunk.earlier = own_part(reinterpret_cast<const Sums*>(job.carry.earlier));
    if (inner_->sums_frames() && !is_repeatable) {
      chunk.frames_per_part = divide_up(job.frames, most_rows_ * divide_up(job.frames, most_rows_ * kMostFrames));
      chunk.parts_per_stretch =
          std::clamp(divide_up(std::min(job.frames, most_rows_), kJoinSide - 1), kStretchParts, kMostParts);
    }
    for (int done = 0, turn = 0; done < job.frames; done += chunk.frames, turn = 1 - turn) {
      chunk.first =
          static_cast<int>((job.carry.frames + done) % (Int64{chunk.frames_per_part} * chunk.parts_per_stretch));
      size_chunk(chunk, job.frames - done, is_repeatable);
      const auto sum = [&](int first, int end, int frames_each) {
        if (first == end) return;
        inner_->run({job.program,
                     job.input,
                     job.first_frame + done + first,
                     end - first,
                     reinterpret_cast<Byte*>(rows_.get() + row_floats_ * channels_ * first),
                     job.stream,
                     job.frame_values,
                     {},
                     frames_each});
      };
      sum(0, chunk.singles, 1);
      sum(chunk.singles, chunk.frames, chunk.frames_per_part);
      if (done + chunk.frames < job.frames) {
        chunk.later = {sums_.get() + Int64{turn} * channels_, sums_.get() + Int64{2} * channels_};
      } else {
        chunk.later = own_part(reinterpret_cast<Sums*>(job.carry.later));
        chunk.output = reinterpret_cast<float*>(job.output);
      }
      join_->run(chunk, job.stream);
      chunk.earlier = {chunk.later.counts, chunk.later.values};
    }
  }

 private:
  template <class T>
  SumsView<T> own_part(T* carry) const {
    return carry != nullptr ? SumsView<T>{carry + carried_counts_, carry + carried_values_} : SumsView<T>{};
  }

  // Sets the frames, and the singles among them, of the next rows that fit in the workspace.
  void size_chunk(JoinArgs& chunk, int frames_left, bool is_repeatable) const {
    if (!inner_->sums_frames() || (is_repeatable && frames_left <= std::min(kFewFrames, most_rows_))) {
      chunk.frames = chunk.singles = std::min(frames_left, most_rows_);
      return;
    }
    const int each = chunk.frames_per_part;
    chunk.singles = std::min({round_up(chunk.first, each) - chunk.first, frames_left, most_rows_});
    chunk.frames = std::min(frames_left, chunk.singles + (most_rows_ - chunk.singles) * each);
  }

  std::unique_ptr<Executable> inner_;
  int channels_;  // The program's rows in a frame.
  Int64 row_floats_;
  Int64 carried_counts_;  // Where those of its first row lie in a carry.
  Int64 carried_values_;
  int most_rows_;  // For each channel.
  std::shared_ptr<float> rows_;
  std::shared_ptr<Sums> sums_;  // From chunk to chunk: two sets of counts, and then the values.
  std::unique_ptr<Pass<JoinArgs>> join_;
};

}  // namespace

PassCode join_code(const FoldShape& shape) {
  return {"steps/average/fold.cuh", "JoinArgs", text("join_parts<", constant("FoldShape", shape), ">(source)"),
          kJoinSide * kJoinSide};
}

std::unique_ptr<Executable> with_joining(std::unique_ptr<Executable> inner, const Program& program,
                                         const FoldShape& shape, Int64 frame_rows, const std::shared_ptr<Gpu>& gpu) {
  return std::make_unique<Joining>(std::move(inner), program, shape, frame_rows, gpu);
}

}  // namespace spectral
