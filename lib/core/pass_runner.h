// Grid passes: kernels over the points of a grid, of which a step on pictures runs many in turn.
//
// A pass is the struct of its arguments. It has the constants kHeader and kName, by which a kernel finds it, and
// columns(), lines() and run(x, y). Either back end may have code of its own instead of run():
// - The CPU calls run_lines(), which a pass may overload.
// - A pass with the constants kThreads and kRegisters has a block for each point, which calls run_block(pass, x, y).
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "core/allocation.h"
#include "core/pass.h"
#include "cpu/crew.h"

namespace spectral {

class CompiledRecipe;

template <class Args>
void run_lines(const Args& args, int first, int end) {
  for (int y = first; y < end; ++y) {
    for (int x = 0; x < args.columns(); ++x) args.run(x, y);
  }
}

// The CPU or a GPU, with passes that are ready to run there, and with memory for them.
class PassRunner {
 public:
  // For `gpu`, or if that is null for so many threads of the CPU.
  PassRunner(std::shared_ptr<Gpu> gpu, int threads)
      : gpu_(std::move(gpu)), crew_(gpu_ ? 1 : cpu::count_threads(threads)) {}

  const std::shared_ptr<Gpu>& gpu() const { return gpu_; }

  // Compiles the passes that run() will be given.
  template <class... Args>
  void load() {
    (load(Args::kName, code_of<Args>()), ...);
  }
  const std::vector<PassCode>& codes() const { return codes_; }

  // These last as long as the runner. Memory starts with any values.
  template <class T>
  T* allocate(Int64 count) {
    return static_cast<T*>(memory_.emplace_back(allocate_on<T>(gpu_, count)).get());
  }
  template <class T>
  T* keep(const std::vector<T>& values) {
    return static_cast<T*>(memory_.emplace_back(copy_to(gpu_, values)).get());
  }
  CompiledRecipe& compile(const Recipe& recipe);

  // On a GPU, what follows is only queued on `stream`.
  void start(void* stream);
  // Since then.
  int kernels() const { return kernels_; }

  template <class Args>
  void run(const Args& args) {
    if (!gpu_) return share_lines(args.lines(), [&](int first, int end) { run_lines(args, first, end); });
    const Int64 points = Int64{args.columns()} * args.lines();
    launchers_.at(Args::kName)(
        &args, static_cast<int>(kHasBlocks<Args> ? points : divide_up<Int64>(points, kItemThreads)), stream_);
    ++kernels_;
  }
  void run(CompiledRecipe& plan, const Input& input, void* output);
  void copy(void* to, const void* from, Int64 bytes);
  // On the CPU, in all threads.
  void share_lines(int lines, const std::function<void(int first, int end)>& work);

 private:
  template <class Args>
  static constexpr bool kHasBlocks = requires {
    Args::kThreads;
  };

  template <class Args>
  static PassCode code_of() {
    if constexpr (kHasBlocks<Args>) {
      return {Args::kHeader, Args::kName,
              "run_block(source, blockIdx.x % source.columns(), blockIdx.x / source.columns())", Args::kThreads,
              Args::kRegisters};
    } else {
      return {Args::kHeader, Args::kName,
              text("if (const unsigned point = blockIdx.x * ", kItemThreads,
                   " + threadIdx.x, y = point / source.columns(); y < source.lines()) "
                   "source.run(point - y * source.columns(), y)"),
              kItemThreads};
    }
  }

  void load(std::string_view name, PassCode code);

  std::shared_ptr<Gpu> gpu_;
  cpu::Crew crew_;
  std::vector<PassCode> codes_;
  std::map<std::string_view, PassLauncher> launchers_;
  std::vector<std::shared_ptr<void>> memory_;
  void* stream_ = nullptr;
  int kernels_ = 0;
};

// What a step that reads whole pictures has in place of stages.
class Routine {
 public:
  virtual ~Routine() = default;

  // Writes one result. The first of `pictures` is its own, and the others are its neighbours. A picture is written in
  // the arrangement of those, and has `picture_stride` bytes.
  virtual void run(const PictureView& pictures, Byte* output) = 0;
};

}  // namespace spectral
