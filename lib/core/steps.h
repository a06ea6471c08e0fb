// Asks the definition of any step or source.
#pragma once

#include <spectral/recipe.h>

#include <optional>
#include <utility>

#include "core/definition.h"

namespace spectral {
inline namespace internal {

SPECTRAL_API const Description& description_of(const Source& source);
SPECTRAL_API const Description& description_of(const Step& step);

// What the functions of a Setting take.
template <class... Kinds>
const void* address_of(const std::variant<Kinds...>& any) {
  return std::visit([](const auto& kind) -> const void* { return &kind; }, any);
}

template <class... Kinds>
void* address_of(std::variant<Kinds...>& any) {
  return const_cast<void*>(address_of(std::as_const(any)));
}

// With names replaced by what they stand for. `file` has what was last read for this step, which is not read again.
SPECTRAL_API Source resolved(Source source, TableFile& file);
SPECTRAL_API Step resolved(Step step, const Layout& input, TableFile& file);
inline Source resolved(Source source) {
  TableFile file;
  return resolved(std::move(source), file);
}

// Whether frames_for() takes the step.
bool chooses_frames(const Step& step);
// Whether tiles_for() does.
bool reads_pictures(const Step& step);

// All below take resolved settings. These four throw SettingsError unless they work.
Layout source_layout(const Source& source);
void check_values(const Step& step, const Layout& input);
Layout step_layout(const Step& step, const Layout& input);
// What a Stream of `source` gives for the step.
SPECTRAL_API Layout streamed_layout(const Step& step, const Source& source, const Layout& input);

SPECTRAL_API std::string advice_on(const Step& step, const Layout& input);
SPECTRAL_API std::optional<Neighbours> neighbours_of(const Step& step);
// The later frames that a result waits for.
SPECTRAL_API int lookahead_of(const Step& step);
// For a step that reads_pictures().
std::unique_ptr<Routine> make_routine(const Step& step, const Tiles& tiles, PassRunner& on);
// Null for a step that carries nothing.
std::unique_ptr<Accumulator> make_accumulator(const Step& step, const Layout& input);
// Whether that gives one, which does not depend on the input.
bool accumulates(const Step& step);
// That of the step's results, if its input has that of `frames` and the source `length` samples or pictures.
Cadence cadence_after(const Step& step, const Layout& input, const Cadence& frames, Int64 length);

// Whether a plan for the one can run the other, with other kernel arguments.
bool differs_in_values_alone(const Step& step, const Step& other);

}  // namespace internal
}  // namespace spectral
