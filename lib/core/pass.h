// Kernels that combine rows, and so are no stage of a program. Their pointers are those of their own device.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "core/program.h"

namespace spectral {

template <class Args>
class Pass {
 public:
  virtual ~Pass() = default;
  virtual void run(const Args& args, void* stream) = 0;
};

using PassLauncher = std::function<void(const void* args, int blocks, void* stream)>;

PassLauncher load_pass(const PassCode& code, const std::shared_ptr<Gpu>& gpu);

// `blocks` gives the size of a launch.
template <class Args>
std::unique_ptr<Pass<Args>> make_gpu_pass(const PassCode& code, std::function<int(const Args&)> blocks,
                                          const std::shared_ptr<Gpu>& gpu) {
  struct GpuPass final : Pass<Args> {
    void run(const Args& args, void* stream) override { launch(&args, blocks(args), stream); }

    PassLauncher launch;
    std::function<int(const Args&)> blocks;
  };
  auto pass = std::make_unique<GpuPass>();
  pass->launch = load_pass(code, gpu);
  pass->blocks = std::move(blocks);
  return pass;
}

// Threads in a block of a pass that has one for each item.
constexpr int kItemThreads = 128;

// A pass that calls `args.run(item)` for each of `args.items()` items, in any order. `Args` is named `arguments` in
// `header`.
inline PassCode item_pass_code(std::string header, std::string arguments) {
  return {std::move(header), std::move(arguments),
          text("if (const Int64 item = Int64{blockIdx.x} * ", kItemThreads,
               " + threadIdx.x; item < source.items()) source.run(item)"),
          kItemThreads};
}

// For the CPU if `gpu` is null.
template <class Args>
std::unique_ptr<Pass<Args>> make_item_pass(const PassCode& code, const std::shared_ptr<Gpu>& gpu) {
  struct CpuPass final : Pass<Args> {
    void run(const Args& args, void* /*stream*/) override {
      for (Int64 item = 0; item < args.items(); ++item) args.run(item);
    }
  };
  if (!gpu) return std::make_unique<CpuPass>();
  return make_gpu_pass<Args>(
      code, [](const Args& args) { return static_cast<int>(divide_up<Int64>(args.items(), kItemThreads)); }, gpu);
}

// The means that a source's load removes from `rows` rows. The GPU finds those of integer pixels kCodeScale too small.
struct MeanArgs {
  SourceArgs source;
  int rows = 0;
  Complex<float>* means = nullptr;
};

// For the CPU if `gpu` is null.
std::unique_ptr<Pass<MeanArgs>> make_mean_pass(const RowSource& source, const std::shared_ptr<Gpu>& gpu);

}  // namespace spectral
