// The entry of the CUDA back end, and its choice of route.
#include "core/cuda_module.h"
#include "cuda/kernel.h"
#include "cuda/mergers.h"
#include "cuda/staged.h"

namespace spectral::cuda {
namespace {

class Fused final : public Executable {
 public:
  Fused(const Program& program, const FusedSource& source, const std::shared_ptr<Context>& context)
      : context_(context),
        kernel_(*context, source.kernel, program.stages),
        tables_(*context, source.load),
        twiddles_(context->upload(source.twiddles)) {}

  std::string_view route() const override { return "fused"; }

  bool folds_frames() const override { return true; }

  void run(const Job& job) override {
    const Current current = context_->make_current();
    Launch launch = tables_.launch(0, divide_up(job.rows / job.channels, job.group) * job.channels, job.output);
    launch.group = job.group;
    launch.channels_in_frame = job.channels;
    launch.source_rows = job.rows;
    launch.twiddles = twiddles_.get();
    kernel_.launch(job.source, launch, job.stages, job.stream);
  }

 private:
  std::shared_ptr<Context> context_;
  Kernel kernel_;
  LoadTables tables_;
  std::shared_ptr<const Complex<float>> twiddles_;
};

std::unique_ptr<Executable> compile_program(const Program& program, const std::shared_ptr<Gpu>& gpu) {
  const auto context = std::static_pointer_cast<Context>(gpu);
  const std::optional<FusedSource> fused = fused_source(program);
  if (fused && fused->fits(context->attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN))) {
    return std::make_unique<Fused>(program, *fused, context);
  }
  return compile_staged(program, context);
}

}  // namespace
}  // namespace spectral::cuda

extern "C" SPECTRAL_API const spectral::CudaModule spectral_cuda_module{
    spectral::cuda::Context::primary, spectral::cuda::Context::of, spectral::cuda::compile_program,
    spectral::cuda::mergers};
