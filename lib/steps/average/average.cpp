#include "steps/average/average.h"

#include <algorithm>

#include "spectral/require.h"

namespace spectral {

Layout step_layout(const Average& average, const Layout& input) {
  require(input.content == Content::bins, "an average takes bins: put an FFT before it");
  require(input.output != Output::phase,
          "phases have no average: set output to complex, magnitude, power or db on cudafft");
  require(average.alpha > 0 && average.alpha <= 1, "alpha=", average.alpha,
          " is out of range: use more than 0, up to 1");
  Layout layout = input;
  if (input.domain != Domain::correlation) layout.output = Output::power;
  require(average.mode != AverageMode::max || !layout.is_complex(),
          "mode=max takes no correlations of IQ: use mean or exponential");
  layout.is_counted = true;
  return layout;
}

FoldStage fold_stage(const Average& average, const Layout& input, const Layout& output) {
  return {{static_cast<int>(output.row_bytes() / 4 - 1),
           input.domain == Domain::correlation ? Output::power : input.output, average.mode, output.is_complex()},
          {static_cast<float>(average.alpha),
           static_cast<float>(std::max(std::log1p(-average.alpha) / std::log(2.0), -1e4))}};
}

}  // namespace spectral
