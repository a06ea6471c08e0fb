#include "core/lower.h"

#include <algorithm>

#include "core/steps.h"

namespace spectral {

CheckedRecipe::CheckedRecipe(const Recipe& given) : recipe{resolved(given.source)} {
  layouts.push_back(source_layout(recipe.source));
  for (const Step& step : given.steps) {
    require(!layouts.back().is_counted, "an average is the last step of its recipe, but for a Stream's");
    require(!neighbours_of(step) || reads_pictures(step) ||
                (recipe.steps.empty() && std::holds_alternative<Rows>(recipe.source)),
            "a ", description_of(step).name, " is the first step on rows in memory, but for a Stream's");
    TableFile file;
    layouts.push_back(step_layout(recipe.steps.emplace_back(resolved(step, layouts.back(), file)), layouts.back()));
  }
}

Layout layout_of(const Recipe& recipe) { return std::move(CheckedRecipe(recipe).layouts.back()); }

LoweredRecipe lower(const CheckedRecipe& checked) {
  const auto& [recipe, layouts] = checked;
  Lowering whole = std::visit([]<class S>(const S& kind) { return source_definition<S>().lower(kind); }, recipe.source);
  std::string name = description_of(recipe.source).name;
  for (std::size_t index = 0; const Step& step : recipe.steps) {
    require(!reads_pictures(step), "a ", description_of(step).name, " is the only step of its plan");
    const std::span around = std::span(layouts).subspan(index, 2);
    Lowering part = std::visit(
        [&]<class S>(const S& kind) { return step_definition<S>().lower(kind, around[0], around[1]); }, step);
    require(part.sources.empty() || whole.stages.empty(), "a ", description_of(step).name, " takes no counted rows");
    require(!chooses_frames(step) || index == 0, "a ", description_of(step).name, " is the first step of its recipe");
    for (Stage& stage : part.stages) whole.stages.emplace_back(std::move(stage)).step = index;
    if (!part.sources.empty()) whole.sources = std::move(part.sources);
    whole.wrap = std::move(part.wrap);
    name.append(", ").append(description_of(step).name);
    ++index;
  }
  for (Stage& stage : whole.stages) {
    if (stage.table) stage.values.point_to(stage.table->data());
  }
  LoweredRecipe lowered{{}, std::move(whole.wrap)};
  for (int first_row = 0; RowSource & source : whole.sources) {
    const int rows = source.grid_rows > 0 ? source.grid_rows : static_cast<int>(layouts.back().rows_per_frame());
    lowered.programs.push_back(
        {name, std::move(source), whole.stages, rows, first_row, layouts.back().dimensions == 2});
    first_row += rows;
  }
  return lowered;
}

}  // namespace spectral
