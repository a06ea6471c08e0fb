#include "cuda/mergers.h"

#include "cuda/kernel.h"

namespace spectral::cuda {
namespace {

int blocks(const SignalMergeShape& shape, const SignalMergeArgs& args) {
  return static_cast<int>(divide_up<Int64>(args.reach - args.begin, merged_samples(sample_stride(shape.frames))));
}

int blocks(const PictureMergeShape& shape, const PictureMergeArgs& args) {
  return args.height * divide_up(args.line_bytes, merged_bytes(shape));
}

int blocks(const FoldShape& shape, const JoinArgs& args) {
  return args.channels * divide_up(shape.length + 1, kJoinSide);
}

template <class Shape, class Args>
class GpuMerger final : public Merger<Args> {
 public:
  GpuMerger(const Shape& shape, const std::shared_ptr<Gpu>& gpu)
      : shape_(shape), context_(std::static_pointer_cast<Context>(gpu)), kernel_(*context_, merge_source(shape)) {}

  void run(const Args& args, void* stream) override {
    const Current current = context_->make_current();
    kernel_.launch_with(&args, {.rows = blocks(shape_, args)}, {}, stream);
  }

 private:
  Shape shape_;
  std::shared_ptr<Context> context_;
  Kernel kernel_;
};

class Means final : public Merger<MeanArgs> {
 public:
  Means(const ProgramSource& source, const std::shared_ptr<Gpu>& gpu)
      : context_(std::static_pointer_cast<Context>(gpu)),
        tables_(*context_, load_piece_of(source).value()),
        kernel_(*context_, means_source(load_piece_of(source).value(), row_bytes(source))) {}

  void run(const MeanArgs& args, void* stream) override {
    const Current current = context_->make_current();
    Launch launch = tables_.launch(0, args.rows, nullptr);
    launch.means = args.means;
    kernel_.launch(args.source, launch, {}, stream);
  }

 private:
  std::shared_ptr<Context> context_;
  LoadTables tables_;
  Kernel kernel_;
};

template <class Kind, class Args, class From>
std::unique_ptr<Merger<Args>> make(const From& from, const std::shared_ptr<Gpu>& gpu) {
  return std::make_unique<Kind>(from, gpu);
}

}  // namespace

const Mergers& mergers() {
  static constexpr Mergers kAll{make<GpuMerger<SignalMergeShape, SignalMergeArgs>>,
                                make<GpuMerger<PictureMergeShape, PictureMergeArgs>>, make<Means>,
                                make<GpuMerger<FoldShape, JoinArgs>>};
  return kAll;
}

}  // namespace spectral::cuda
