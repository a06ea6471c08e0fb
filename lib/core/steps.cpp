#include "core/steps.h"

#include "core/geometry.h"
#include "stream/accumulator.h"

namespace spectral {
inline namespace internal {

const Description& description_of(const Source& source) {
  return std::visit([]<class S>(const S&) -> const Description& { return source_definition<S>().description; }, source);
}

const Description& description_of(const Step& step) {
  return std::visit([]<class S>(const S&) -> const Description& { return step_definition<S>().description; }, step);
}

Source resolved(Source source, TableFile& file) {
  std::visit(
      [&]<class S>(S& settings) {
        if (const auto resolve = source_definition<S>().resolve) resolve(settings, file);
      },
      source);
  return source;
}

Step resolved(Step step, const Layout& input, TableFile& file) {
  std::visit(
      [&]<class S>(S& settings) {
        if (const auto resolve = step_definition<S>().resolve) resolve(settings, input, file);
      },
      step);
  return step;
}

bool chooses_frames(const Step& step) {
  return std::visit([]<class S>(const S&) { return step_definition<S>().framing != nullptr; }, step);
}

Layout source_layout(const Source& source) {
  check_ranges(description_of(source), address_of(source));
  Layout layout =
      std::visit([]<class S>(const S& settings) { return source_definition<S>().layout(settings); }, source);
  check_frame_bytes(layout);
  return layout;
}

void check_values(const Step& step, const Layout& input) {
  std::visit(
      [&]<class S>(const S& settings) {
        if (const auto check = step_definition<S>().check_values) check(settings, input);
      },
      step);
}

Layout step_layout(const Step& step, const Layout& input) {
  check_ranges(description_of(step), address_of(step));
  Layout layout =
      std::visit([&]<class S>(const S& settings) { return step_definition<S>().layout(settings, input); }, step);
  check_values(step, input);
  check_frame_bytes(layout);
  return layout;
}

Layout streamed_layout(const Step& step, const Source& source, const Layout& input) {
  const Layout rows = source_layout(Rows{input});
  const Layout layout = step_layout(step, rows);
  return std::visit(
      [&]<class S>(const S& settings) {
        const auto streamed = step_definition<S>().streamed_layout;
        return streamed != nullptr ? streamed(settings, source, rows) : layout;
      },
      step);
}

std::string advice_on(const Step& step, const Layout& input) {
  return std::visit(
      [&]<class S>(const S& settings) {
        const StepDefinition<S>& definition = step_definition<S>();
        return definition.advice != nullptr ? definition.advice(settings, input, definition.layout(settings, input))
                                            : "";
      },
      step);
}

std::optional<Neighbours> neighbours_of(const Step& step) {
  return std::visit(
      []<class S>(const S& settings) {
        const auto neighbours = step_definition<S>().neighbours;
        return neighbours != nullptr ? std::optional(neighbours(settings)) : std::nullopt;
      },
      step);
}

std::unique_ptr<Accumulator> make_accumulator(const Step& step) {
  return std::visit(
      []<class S>(const S& settings) {
        const auto make = step_definition<S>().accumulator;
        return make != nullptr ? make(settings) : nullptr;
      },
      step);
}

Cadence cadence_after(const Step& step, const Layout& input, const Cadence& frames, Int64 length) {
  if (const std::optional<Neighbours> around = neighbours_of(step)) {
    const Int64 before = around->pads || around->holds_first ? 0 : around->before;
    const Int64 own = std::max<Int64>(0, frames.count - before - (around->pads ? 0 : around->after));
    return {frames.first + before * frames.stride, frames.stride * around->stride,
            divide_up<Int64>(own, around->stride)};
  }
  return std::visit(
      [&]<class S>(const S& settings) {
        const auto cadence = step_definition<S>().cadence;
        return cadence != nullptr ? cadence(settings, input, frames, length) : frames;
      },
      step);
}

bool differs_in_values_alone(const Step& step, const Step& other) {
  if (step.index() != other.index() || !make_accumulator(step) != !make_accumulator(other)) return false;
  Step changed = step;
  for (const Setting& setting : description_of(step).settings) {
    if (setting.change != Change::new_plan) setting.set(address_of(changed), setting.get(address_of(other)));
  }
  return changed == other;
}

}  // namespace internal

Frames frames_for(const Step& step, const Signal& signal) {
  require(chooses_frames(step), "a ", description_of(step).name, " does not choose its own frames");
  require(signal.rate >= 1, "the input has rate=", signal.rate, ": use 1 or more");
  check_ranges(description_of(step), address_of(step));
  return std::visit([&]<class S>(const S& settings) { return step_definition<S>().framing(settings, signal); }, step);
}

}  // namespace spectral
