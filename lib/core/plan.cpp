#include <spectral/plan.h>

#include "core/compiled_recipe.h"
#include "core/pimpl.h"
#include "core/steps.h"

namespace spectral {

struct Plan::State : CompiledRecipe {
  using CompiledRecipe::CompiledRecipe;
};

Plan::Plan(const Recipe& recipe, const std::shared_ptr<Gpu>& gpu, int threads) {
  for (const Step& step : recipe.steps)
    require(!reads_pictures(step), "a ", description_of(step).name, " reads other pictures than its own: use a Stream");
  state_ = std::make_unique<State>(recipe, gpu, threads);
}

Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

const Layout& Plan::layout() const { return unmoved(state_).layout(); }

std::string_view Plan::route() const { return unmoved(state_).route().name; }

bool Plan::update(const Recipe& recipe) { return unmoved(state_).update(recipe); }

void Plan::run(const Input& input, void* output, void* stream) { unmoved(state_).run(input, output, stream); }

}  // namespace spectral
