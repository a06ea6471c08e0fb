#include "core/steps.h"

#include "core/geometry.h"
#include "core/pass_runner.h"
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

bool reads_pictures(const Step& step) {
  return std::visit([]<class S>(const S&) { return step_definition<S>().tiling != nullptr; }, step);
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
  if (reads_pictures(step)) {
    const auto* const tiles = std::get_if<Tiles>(&source);
    require(tiles != nullptr && input == source_layout(tiles_for(step, tiles->picture)), "a ",
            description_of(step).name, " takes pictures, which it cuts by itself: let it come first");
  }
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

int lookahead_of(const Step& step) {
  if (const std::optional<Neighbours> around = neighbours_of(step)) return around->after;
  return std::visit(
      []<class S>(const S& settings) {
        const auto lookahead = step_definition<S>().lookahead;
        return lookahead != nullptr ? lookahead(settings) : 0;
      },
      step);
}

std::unique_ptr<Routine> make_routine(const Step& step, const Tiles& tiles, PassRunner& on) {
  return std::visit([&]<class S>(const S& settings) { return step_definition<S>().routine(settings, tiles, on); },
                    step);
}

std::unique_ptr<Accumulator> make_accumulator(const Step& step, const Layout& input) {
  return std::visit(
      [&]<class S>(const S& settings) {
        const auto make = step_definition<S>().accumulator;
        return make != nullptr ? make(settings, input) : nullptr;
      },
      step);
}

bool accumulates(const Step& step) { return make_accumulator(step, {}) != nullptr; }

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
  if (step.index() != other.index() || accumulates(step) != accumulates(other)) return false;
  Step changed = step;
  for (const Setting& setting : description_of(step).settings) {
    const auto is_compiled = [&](const Step& own) {
      return !setting.choices.list.empty() &&
             setting.choices.list.at(std::get<int>(setting.get(address_of(own)))).is_compiled;
    };
    if (setting.change != Change::new_plan && !is_compiled(step) && !is_compiled(other))
      setting.set(address_of(changed), setting.get(address_of(other)));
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

Tiles tiles_for(const Step& step, const Picture& picture) {
  require(reads_pictures(step), "a ", description_of(step).name, " does not choose its own tiles");
  require(!picture.components.empty(), "the picture has no components");
  const Component& first = picture.components[0];
  require(std::max(first.width, first.height) <= kMaxTileSide, "the picture is ", first.width, " x ", first.height,
          ", and the limit is ", kMaxTileSide, " a side");
  check_ranges(description_of(step), address_of(step));
  return std::visit([&]<class S>(const S& settings) { return step_definition<S>().tiling(settings, picture); }, step);
}

}  // namespace spectral
