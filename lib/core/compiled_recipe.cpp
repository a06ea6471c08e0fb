#include "core/compiled_recipe.h"

#include <algorithm>

#include "core/cuda_module.h"
#include "core/logging.h"
#include "core/steps.h"
#include "cpu/threads.h"

namespace spectral {

CompiledRecipe::CompiledRecipe(const Recipe& recipe, const std::shared_ptr<Gpu>& gpu, int threads,
                               const std::vector<std::size_t>& per_frame)
    : checked_(recipe) {
  require(threads >= 0 && threads <= cpu::kMaxThreads, "n-threads=", threads, " is out of range: use 1 to ",
          cpu::kMaxThreads, ", or 0 for every core");
  if (recipe.steps.size() == 1 && reads_pictures(recipe.steps[0])) {
    runner_ = std::make_unique<PassRunner>(gpu, threads);
    routine_ = make_routine(checked_.recipe.steps[0], std::get<Tiles>(checked_.recipe.source), *runner_);
    return;
  }
  LoweredRecipe lowered = lower(checked_);
  programs_ = std::move(lowered.programs);
  require(!std::holds_alternative<Rows>(recipe.source) || !recipe.steps.empty(), "a recipe on rows needs a step");
  for (Program& program : programs_) {
    for (Stage& stage : program.stages)
      stage.is_per_frame = stage.values_for && std::ranges::count(per_frame, stage.step) > 0;
    std::unique_ptr<Executable> executable =
        gpu ? cuda_module().compile(program, gpu) : cpu::compile_threaded(program, cpu::count_threads(threads));
    executables_.push_back(lowered.wrap ? lowered.wrap(std::move(executable), program, gpu) : std::move(executable));
  }
  const Route taken = route();
  log_info(LogTopic::plan, programs_.front().name, ": route=", taken.name, " kernels=", taken.kernels, " on ",
           gpu ? gpu->name() : "the CPU", ": ", taken.reason);
}

Route CompiledRecipe::route() const {
  if (routine_) return runner_->gpu() ? Route{"fused", runner_->kernels()} : Route{"simd"};
  Route route = executables_.front()->route();
  for (const auto& executable : std::span(executables_).subspan(1)) route.kernels += executable->route().kernels;
  return route;
}

bool CompiledRecipe::update(const Recipe& recipe) {
  CheckedRecipe next(recipe);
  if (next.layouts != checked_.layouts || next.recipe.source != checked_.recipe.source ||
      !std::ranges::equal(checked_.recipe.steps, next.recipe.steps, differs_in_values_alone)) {
    return false;
  }
  checked_ = std::move(next);
  for (Program& program : programs_) {
    for (Stage& stage : program.stages) {
      if (!stage.values_for) continue;
      stage.values = stage.values_for(checked_.recipe.steps[stage.step]);
      if (stage.table) stage.values.point_to(stage.table->data());
    }
  }
  return true;
}

void CompiledRecipe::run(const Input& input, void* output, void* stream, std::span<const Byte* const> frame_values,
                         const CarryView& carry) {
  const Source& source = checked_.recipe.source;
  require(input.index() == source.index(), "the input is not the kind of view that the recipe's source takes");
  if (routine_) {
    runner_->start(stream);
    return routine_->run(std::get<PictureView>(input), static_cast<Byte*>(output));
  }
  const Int64 frames =
      std::visit([&]<class S>(const S& kind) { return source_definition<S>().frames_in(kind, input); }, source);
  require(frames >= 0 && frames <= (1 << 30) / layout().rows_per_frame(), "one run takes 0 to 2^30 rows, not ",
          static_cast<double>(frames) * static_cast<double>(layout().rows_per_frame()));
  if (frames == 0) return;
  require(output != nullptr || carry.later != nullptr, "the output is null");
  for (std::size_t part = 0; const Program& program : programs_) {
    Byte* const rows =
        output != nullptr ? static_cast<Byte*>(output) + program.first_row * layout().row_bytes() : nullptr;
    executables_[part++]->run({program, input, 0, static_cast<int>(frames), rows, stream, frame_values, carry});
  }
}

}  // namespace spectral
