#pragma once

#include <vector>

#include "core/lower.h"
#include "core/pass_runner.h"

namespace spectral {

// A recipe that is ready to run on one back end. Plan and Stream are both built on it.
class CompiledRecipe {
 public:
  // For `gpu`, or if that is null for the CPU. The steps at `per_frame` take other values for each frame.
  CompiledRecipe(const Recipe& recipe, const std::shared_ptr<Gpu>& gpu, int threads,
                 const std::vector<std::size_t>& per_frame = {});

  const Layout& layout() const { return checked_.layouts.back(); }
  std::span<const Stage> stages() const { return routine_ ? std::span<const Stage>() : programs_.front().stages; }
  Route route() const;

  // Takes on `recipe` if it differs in kernel arguments alone. Otherwise returns false and changes nothing.
  bool update(const Recipe& recipe);

  // `frame_values` and `carry` are as a Job's. With a carry, `output` may be null.
  void run(const Input& input, void* output, void* stream, std::span<const Byte* const> frame_values = {},
           const CarryView& carry = {});

 private:
  CheckedRecipe checked_;
  std::vector<Program> programs_;
  std::vector<std::unique_ptr<Executable>> executables_;  // One for each.
  // In place of those, for a step that reads pictures.
  std::unique_ptr<PassRunner> runner_;
  std::unique_ptr<Routine> routine_;
};

}  // namespace spectral
