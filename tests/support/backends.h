// Runs each test on both back ends. Without a GPU the CUDA cases are skipped, unless SPECTRAL_TEST_NEEDS_GPU is set.
#pragma once

#include <gtest/gtest.h>
#include <spectral/gpu.h>

#include <memory>
#include <random>
#include <string>
#include <vector>

namespace spectral::test {

struct Variant {
  std::string backend;
  int seed = 0;
};

// Both back ends with each of `seeds` seeds, which start at SPECTRAL_TEST_SEED.
std::vector<Variant> variants(int seeds = 1);
void PrintTo(const Variant& variant, std::ostream* stream);  // NOLINT(readability-identifier-naming)

// Null if there is none.
std::shared_ptr<Gpu> any_gpu();

class BackendTest : public ::testing::TestWithParam<Variant> {
 protected:
  void SetUp() override;

  static const std::string& backend() { return GetParam().backend; }
  static bool on_gpu() { return backend() == "cuda"; }
  static std::shared_ptr<Gpu> gpu() { return on_gpu() ? any_gpu() : nullptr; }

  std::mt19937 random_;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SPECTRAL_TEST_SUITE_OF(Base, Suite, seeds)                                        \
  class Suite : public spectral::test::Base {};                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(spectral::test::variants(seeds)), \
                           ::testing::PrintToStringParamName())
#define SPECTRAL_TEST_SUITE(Suite, seeds) SPECTRAL_TEST_SUITE_OF(BackendTest, Suite, seeds)
// NOLINTEND(bugprone-macro-parentheses)

// From `low` to `high`, both included.
inline int between(std::mt19937& random, int low, int high) {
  return low + static_cast<int>(random() % (high - low + 1));
}
inline bool one_in(std::mt19937& random, int count) { return random() % count == 0; }

template <class T>
T one_of(std::mt19937& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

// Any value of an enumeration up to `last`.
template <class Enum>
Enum any_up_to(std::mt19937& random, Enum last) {
  return static_cast<Enum>(between(random, 0, static_cast<int>(last)));
}

}  // namespace spectral::test
