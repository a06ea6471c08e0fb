#include <gtest/gtest.h>
#include <malloc.h>
#include <spectral/plan.h>

#include "support/pictures.h"

namespace spectral::test {
namespace {

// In MiB.
double heap_of_plan(const Recipe& recipe, int threads) {
  const auto in_use = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / (1 << 20); };
  const double before = in_use();
  const Plan plan(recipe, nullptr, threads);
  return in_use() - before;
}

TEST(Threads, AddAtMost128MiBToAPlan) {
  const std::pair<Recipe, int> cases[] = {{{Frames{.frame_size = 1 << 22}, {Fft{}}}, 8},
                                          {{Frames{.frame_size = 1 << 20}, {Fft{}, Peaks{}}}, 8},
                                          {{Frames{.frame_size = 100003}, {Fft{}, Ifft{}}}, 64},
                                          {{Tiles{.picture = gray(1920, 1080), .tile_width = 0}, {Fft{}}}, 16}};
  for (const auto& [recipe, threads] : cases) {
    const double alone = heap_of_plan(recipe, 1);
    if (alone < 1) GTEST_SKIP() << "this allocator keeps no statistics";
    const double added = heap_of_plan(recipe, threads) - alone;
    EXPECT_LE(added, 128);
    if (alone < 40) {
      EXPECT_GE(added, 64) << "threads that fit are left out";
    }
  }
}

}  // namespace
}  // namespace spectral::test
