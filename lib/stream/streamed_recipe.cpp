#include "stream/streamed_recipe.h"

#include "core/steps.h"

namespace spectral {

StreamedRecipe::StreamedRecipe(const Recipe& given, std::vector<TableFile> earlier_files)
    : files(std::move(earlier_files)) {
  files.resize(1 + given.steps.size());
  recipe.source = resolved(given.source, files[0]);
  layouts.push_back(source_layout(recipe.source));
  if (const auto* rows = std::get_if<Rows>(&recipe.source)) layouts[0] = rows->layout;
  const auto* frames = std::get_if<Frames>(&recipe.source);
  require(frames == nullptr || !frames->signal.planar, "a stream takes an interleaved signal");
  require(!std::holds_alternative<Rows>(recipe.source) || !given.steps.empty(), "a recipe on rows needs a step");
  for (std::size_t index = 1; const Step& step : given.steps) {
    recipe.steps.push_back(resolved(step, layouts.back(), files[index++]));
    layouts.push_back(streamed_layout(recipe.steps.back(), recipe.source, layouts.back()));
  }
}

Cadence StreamedRecipe::cadence(Int64 length) const {
  const auto* frames = std::get_if<Frames>(&recipe.source);
  Cadence results{.count = frames != nullptr ? frame_count(*frames, length) : length};
  for (std::size_t index = 0; const Step& step : recipe.steps)
    results = cadence_after(step, layouts[index++], results, length);
  return results;
}

}  // namespace spectral
