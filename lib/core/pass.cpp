#include "core/pass.h"

#include "core/cuda_module.h"
#include "cpu/executable.h"

namespace spectral {
namespace {

class CpuMeans final : public Pass<MeanArgs> {
 public:
  explicit CpuMeans(const RowSource& source) : loader_(source.make_loader()) {}

  void run(const MeanArgs& args, void* /*stream*/) override {
    loader_->start(args.source, args.rows);
    for (int row = 0; row < args.rows; ++row) args.means[row] = loader_->mean(row);
  }

 private:
  std::unique_ptr<cpu::Loader> loader_;
};

}  // namespace

PassLauncher load_pass(const PassCode& code, const std::shared_ptr<Gpu>& gpu) {
  return cuda_module().load_pass(code, gpu);
}

std::unique_ptr<Pass<MeanArgs>> make_mean_pass(const RowSource& source, const std::shared_ptr<Gpu>& gpu) {
  if (gpu) return cuda_module().make_mean_pass(source, gpu);
  return std::make_unique<CpuMeans>(source);
}

}  // namespace spectral
