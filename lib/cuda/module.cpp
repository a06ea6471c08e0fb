// The entry of the CUDA back end, and its choice of route.
#include <algorithm>

#include "core/cuda_module.h"
#include "cuda/kernel.h"
#include "cuda/staged.h"
#include "cuda/trace.h"

namespace spectral::cuda {
namespace {

class Fused final : public Executable {
 public:
  Fused(const Program& program, const FusedSource& source, const std::shared_ptr<Context>& context)
      : context_(context),
        kernel_(*context, source.kernel, 0, program.stages.size()),
        tables_(*context, source.load),
        twiddles_(context->upload(source.twiddles)),
        has_frame_values_(std::ranges::any_of(program.stages, &Stage::is_per_frame)) {}

  Route route() const override { return {"fused", 1, "a row fits in the registers of one team of threads"}; }

  // A stage finds its values by the row that its team writes, which is not the one that it reads if frames are summed.
  bool sums_frames() const override { return !has_frame_values_; }

  void run(const Job& job) override {
    const TraceRange range(job.program.name.c_str());
    const Current current = context_->make_current();
    const int rows_per_frame = job.program.rows_per_frame;
    Launch launch = tables_.launch(0, divide_up(job.frames, job.frames_per_partial_sum) * rows_per_frame, job.output);
    launch.frames_per_partial_sum = job.frames_per_partial_sum;
    launch.rows_per_frame = rows_per_frame;
    launch.source_rows = job.rows();
    launch.twiddles = twiddles_.get();
    kernel_.launch(job.source().data(), launch, &job, job.stream);
  }

 private:
  std::shared_ptr<Context> context_;
  Kernel kernel_;
  LoadTables tables_;
  std::shared_ptr<const Complex<float>> twiddles_;
  bool has_frame_values_;
};

class Means final : public Pass<MeanArgs> {
 public:
  Means(const LoadCode& load, Int64 row_bytes, const std::shared_ptr<Context>& context)
      : context_(context),
        tables_(*context, load),
        kernel_(*context, survey_source(load, {reading_team(row_bytes / 4)})) {}

  void run(const MeanArgs& args, void* stream) override {
    const Current current = context_->make_current();
    Launch launch = tables_.launch(0, args.rows, nullptr);
    launch.summaries = args.means;
    kernel_.launch(args.source.data(), launch, nullptr, stream);
  }

 private:
  std::shared_ptr<Context> context_;
  LoadTables tables_;
  Kernel kernel_;
};

class Event final : public GpuEvent {
 public:
  explicit Event(std::shared_ptr<Context> context) : context_(std::move(context)), event_(context_->create_event()) {}

  void record(void* stream) override {
    const Current current = context_->make_current();
    check(driver().cuEventRecord(event_.get(), static_cast<CUstream>(stream)), "marking a CUDA stream");
  }

  void precede(void* stream) override {
    const Current current = context_->make_current();
    check(driver().cuStreamWaitEvent(static_cast<CUstream>(stream), event_.get(), 0), "ordering two CUDA streams");
  }

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<CUevent_st> event_;
};

std::unique_ptr<GpuEvent> make_event(const std::shared_ptr<Gpu>& gpu) {
  return std::make_unique<Event>(std::static_pointer_cast<Context>(gpu));
}

std::unique_ptr<Executable> compile_program(const Program& program, const std::shared_ptr<Gpu>& gpu) {
  const TraceRange range("spectral: compile");
  const auto context = std::static_pointer_cast<Context>(gpu);
  const auto fused = fused_source(program, context->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  if (const auto* source = std::get_if<FusedSource>(&fused)) return std::make_unique<Fused>(program, *source, context);
  return compile_staged(program, context, std::get<std::string>(fused));
}

PassLauncher compile_pass(const PassCode& code, const std::shared_ptr<Gpu>& gpu) {
  const auto context = std::static_pointer_cast<Context>(gpu);
  return [context, kernel = Kernel(*context, pass_source(code)), name = code.arguments](const void* args, int blocks,
                                                                                        void* stream) {
    const TraceRange range(name.c_str());
    const Current current = context->make_current();
    kernel.launch(args, {.rows = blocks}, nullptr, stream);
  };
}

std::unique_ptr<Pass<MeanArgs>> compile_means(const RowSource& source, const std::shared_ptr<Gpu>& gpu) {
  return std::make_unique<Means>(source.code(), source.row_bytes, std::static_pointer_cast<Context>(gpu));
}

}  // namespace
}  // namespace spectral::cuda

extern "C" SPECTRAL_API const spectral::CudaModule spectral_cuda_module{
    spectral::cuda::Context::primary, spectral::cuda::Context::of,   spectral::cuda::compile_program,
    spectral::cuda::compile_pass,     spectral::cuda::compile_means, spectral::cuda::make_event};
