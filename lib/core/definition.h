// What a step's folder tells the rest of the library. Each step and source specializes definition() once.
#pragma once

#include <spectral/plan.h>

#include "core/description.h"
#include "core/program.h"
#include "files/table.h"

namespace spectral {

class Accumulator;
class PassRunner;
class Routine;

// What a step or a source adds to a program.
struct Lowering {
  std::vector<Stage> stages{};
  // A source has one of these for each part of a frame. A step that reads its neighbours replaces them with its own.
  std::vector<RowSource> sources{};
  // If set, this puts the compiled program inside one that runs passes after it.
  std::function<std::unique_ptr<Executable>(std::unique_ptr<Executable> inner, const Program& program,
                                            const std::shared_ptr<Gpu>& gpu)>
      wrap{};
};

// The frames around its own that each result of a step reads. The step gets a RowsView, in which result i has its own
// frame at `data` + i stride, with the later ones after it, and its earlier ones at `reference` + i stride.
struct Neighbours {
  int before = 0;
  int after = 0;
  int stride = 1;  // Frames from one result to the next.
  // Whether frames outside the stream count as zeros. Otherwise those that lack a neighbour give no result.
  bool pads = false;
  // Whether the one earlier frame is always the first of the stream, at `reference` itself.
  bool holds_first = false;

  bool operator==(const Neighbours&) const = default;
};

// Which of the source's frames the results of a whole input stand for: `count` of them, `stride` apart.
struct Cadence {
  Int64 first = 0;
  Int64 stride = 1;
  Int64 count = 0;
};

// Each function gets settings that are in their ranges. All but `layout`, and `lower` or `routine`, may be null.
template <class Settings>
struct StepDefinition {
  Description description;
  // Replaces the name of a file with what it holds.
  void (*resolve)(Settings& settings, const Layout& input, TableFile& file) = nullptr;
  // Throws unless the settings that can change from frame to frame suit each other and the input.
  void (*check_values)(const Settings& settings, const Layout& input) = nullptr;
  // Throws unless all else does.
  Layout (*layout)(const Settings& settings, const Layout& input);
  Lowering (*lower)(const Settings& settings, const Layout& input, const Layout& output) = nullptr;
  // A warning about settings that work, but hardly as meant. Empty if there is none.
  std::string (*advice)(const Settings& settings, const Layout& input, const Layout& output) = nullptr;

  // For a step that reads other frames than its own. Its input is in memory, so it starts a kernel.
  Neighbours (*neighbours)(const Settings& settings) = nullptr;
  // For a step that carries state from batch to batch. It gives null for settings that need none. `streamed_layout` is
  // of what that gives, if `layout` is not.
  std::unique_ptr<Accumulator> (*accumulator)(const Settings& settings, const Layout& input) = nullptr;
  Layout (*streamed_layout)(const Settings& settings, const Source& source, const Layout& input) = nullptr;
  // The later frames that an accumulator waits for, before it gives a frame's result.
  int (*lookahead)(const Settings& settings) = nullptr;
  // For such a step, unless it gives a result for each frame. The source has `length` samples or pictures.
  Cadence (*cadence)(const Settings& settings, const Layout& input, const Cadence& frames, Int64 length) = nullptr;
  // For a step that chooses how a signal is cut.
  Frames (*framing)(const Settings& settings, const Signal& signal) = nullptr;
  // For a step that reads whole pictures, with their `neighbours`. It is the first step of a Stream. The tiles that it
  // chooses give its results their layout, and are never cut. The routine keeps its passes and its memory in `on`.
  Tiles (*tiling)(const Settings& settings, const Picture& picture) = nullptr;
  std::unique_ptr<Routine> (*routine)(const Settings& settings, const Tiles& tiles, PassRunner& on) = nullptr;
};

template <class Settings>
struct SourceDefinition {
  Description description;
  // Replaces names with numbers, and the name of a file with what it holds. It may be null.
  void (*resolve)(Settings& settings, TableFile& file) = nullptr;
  Layout (*layout)(const Settings& settings);
  Lowering (*lower)(const Settings& settings);
  // The frames that `input` asks for. It is this source's kind of view. Throws unless it holds them.
  Int64 (*frames_in)(const Settings& settings, const Input& input);
};

template <class Settings>
const StepDefinition<Settings>& step_definition();

template <class Settings>
const SourceDefinition<Settings>& source_definition();

}  // namespace spectral
