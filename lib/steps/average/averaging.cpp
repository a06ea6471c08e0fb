#include "steps/average/averaging.h"

#include "core/allocation.h"

namespace spectral {
namespace {

// Parts stay in the cache until they are joined. A GPU needs enough of them to keep all its teams busy.
constexpr Int64 kCpuBytes = 256 << 10;
constexpr Int64 kGpuBytes = 6 << 20;
constexpr Int64 kMostRows = 1 << 14;
// A part is summed in single precision, so it stands for no more frames than this.
constexpr int kMostFrames = 256;

}  // namespace

Averaging::Averaging(const FoldStage& stage, int channels, bool folds_frames, const std::shared_ptr<Gpu>& gpu)
    : channels_(channels),
      folds_frames_(folds_frames),
      most_parts_(static_cast<int>(
          std::max<Int64>(1, std::min((gpu ? kGpuBytes : kCpuBytes) / row_bytes(stage), kMostRows) / channels))),
      parts_(allocate_on<float>(gpu, row_bytes(stage) / 4 * channels * most_parts_)),
      totals_(allocate_on<double>(gpu, row_bytes(stage) / 4 * channels)),
      joiner_(mergers(gpu).joiner(stage.shape, gpu)) {}

void Averaging::run(Executable& executable, const Job& job,
                    const std::function<SourceArgs(Int64 frame)>& source_from) const {
  const int frames = job.rows / channels_;
  for (int first = 0, count = 0; first < frames; first += count) {
    count = std::min(frames - first, most_parts_ * (folds_frames_ ? kMostFrames : 1));
    const int group = divide_up(count, most_parts_);
    executable.run({source_from(first), job.stages, count * channels_, reinterpret_cast<Byte*>(parts_.get()),
                    job.stream, group, channels_});
    joiner_->run({parts_.get(), totals_.get(), reinterpret_cast<float*>(job.output), divide_up(count, group), channels_,
                  first == 0, std::get<FoldStage>(job.stages.back()).values.log2_decay},
                 job.stream);
  }
}

}  // namespace spectral
