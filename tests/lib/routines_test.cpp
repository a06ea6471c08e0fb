// Runs the steps that read whole pictures once, on little data. tests/gpu does so under compute-sanitizer.
#include <spectral/stream.h>

#include <cmath>

#include "lib/kernel_kinds.h"
#include "support/backends.h"
#include "support/signals.h"

namespace spectral::test {
namespace {

// Of a smooth texture with a little noise, which moves. Pixels are in levels, and NaN counts as 0.
Floats results_of(const Recipe& recipe, Backend backend) {
  const Component size = std::get<Tiles>(recipe.source).picture.components[0];
  const bool has_floats = size.pixel_stride == 4;
  Stream stream(recipe, {backend});
  std::mt19937 random(1);
  for (int picture = 0; picture < 6; ++picture) {
    Bytes pixels;
    for (int at = 0; at < size.width * size.height; ++at) {
      const double x = at % size.width - 1.3 * picture;
      const double y = std::floor(1.0 * at / size.width) + 0.6 * picture;
      const double texture = std::sin(0.7 * x + 3 * std::sin(0.13 * y)) * std::sin(0.8 * y + 3 * std::sin(0.11 * x));
      pixels.push_back(static_cast<std::uint8_t>(118 + 70 * texture + static_cast<double>(random() % 21)));
    }
    const Floats levels(pixels.begin(), pixels.end());
    stream.push(has_floats ? PictureView{{{{levels.data(), 4L * size.width}}}}
                           : PictureView{{{{pixels.data(), size.width}}}});
  }
  stream.finish();
  Floats values;
  while (const std::optional<Batch> batch = stream.take()) {
    const Block block = batch->on_host();
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(block.data.get());
    const auto* const floats = reinterpret_cast<const float*>(bytes);
    if (has_floats) {
      values.insert(values.end(), floats, floats + batch->bytes() / 4);
    } else if (batch->layout->content == Content::samples) {
      values.insert(values.end(), bytes, bytes + batch->bytes());
    } else {
      for (std::size_t at = 0; at < batch->bytes() / 4; at += 6)
        values.insert(values.end(), floats + at, floats + at + 3);
    }
  }
  for (float& value : values) value = std::isnan(value) ? 0 : value;
  return values;
}

class EveryKindOfRoutine : public ::testing::TestWithParam<RoutineKind> {};

INSTANTIATE_TEST_SUITE_P(, EveryKindOfRoutine, ::testing::ValuesIn(routine_kinds()),
                         ::testing::PrintToStringParamName());

TEST_P(EveryKindOfRoutine, GivesOnTheGpuWhatTheCpuGives) {
  const Floats on_cpu = results_of(GetParam().recipe, Backend::cpu);
  double energy = 0;
  for (const float value : on_cpu) energy += value * value;
  ASSERT_GT(energy, 0);
  if (!any_gpu()) GTEST_SKIP() << "no usable GPU";
  const Floats on_gpu = results_of(GetParam().recipe, Backend::cuda);
  ASSERT_EQ(on_gpu.size(), on_cpu.size());
  double error = 0;
  for (std::size_t at = 0; at < on_cpu.size(); ++at) error += std::pow(on_gpu[at] - on_cpu[at], 2);
  EXPECT_LE(std::sqrt(error), 1e-3 * std::sqrt(energy));
}

}  // namespace
}  // namespace spectral::test
