#include "support/backends.h"

#include <cstdlib>

namespace spectral::test {

std::vector<Variant> variants(int seeds) {
  const char* given = std::getenv("SPECTRAL_TEST_SEED");
  const int first = given != nullptr ? std::stoi(given) : 0;
  std::vector<Variant> all;
  for (const char* backend : {"cpu", "cuda"}) {
    for (int seed = first; seed < first + seeds; ++seed) all.push_back({backend, seed});
  }
  return all;
}

void PrintTo(const Variant& variant, std::ostream* stream) { *stream << variant.backend << "_" << variant.seed; }

std::shared_ptr<Gpu> any_gpu() {
  try {
    return Gpu::open();
  } catch (const GpuError&) {
    if (std::getenv("SPECTRAL_TEST_NEEDS_GPU") != nullptr) throw;
    return nullptr;
  }
}

void BackendTest::SetUp() {
  random_.seed(GetParam().seed);
  if (on_gpu() && !any_gpu()) GTEST_SKIP() << "no usable GPU";
}

}  // namespace spectral::test
