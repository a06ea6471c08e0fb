// Which code a GPU gets from each toolkit, and what is said where none would run.
#include "cuda/target.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "cuda/compiler.h"
#include "support/backends.h"

namespace spectral::test {
namespace {

const cuda::Compiler kCuda120{12000, {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90}};
const cuda::Compiler kCuda128{12080, {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120}};
const cuda::Compiler kCuda130{13000, {75, 80, 86, 87, 88, 89, 90, 100, 110, 103, 120, 121}};

template <class... Words>
auto refuses_with(const Words&... words) {
  return ::testing::ThrowsMessage<GpuError>(::testing::AllOf(::testing::HasSubstr(words)...));
}

TEST(Target, IsMachineCodeForAKnownGpuAndOtherwisePtxForTheNearestOlder) {
  EXPECT_EQ(choose_target(kCuda120, 70), (cuda::Target{70, false}));
  EXPECT_EQ(choose_target(kCuda120, 88), (cuda::Target{87, true}));
  EXPECT_EQ(choose_target(kCuda120, 120), (cuda::Target{90, true}));
  EXPECT_EQ(choose_target(kCuda128, 103), (cuda::Target{101, true}));
  EXPECT_EQ(choose_target(kCuda128, 110), (cuda::Target{101, true}));
  EXPECT_EQ(choose_target(kCuda128, 121), (cuda::Target{120, true}));
  EXPECT_EQ(choose_target(kCuda130, 107), (cuda::Target{103, true}));
  EXPECT_EQ(choose_target(kCuda130, 110), (cuda::Target{110, false}));
}

TEST(Target, CompilesForEveryGpuFromTheOldestOn) {
  const std::vector<int> known = cuda::compiler().capabilities;
  std::mt19937 random(variants().front().seed);
  const int oldest = std::max(cuda::kOldestCapability, std::ranges::min(known));
  for (int capability : {oldest, 88, 101, 103, 110, 121, 130, between(random, oldest, 130)}) {
    const std::string code = cuda::compile("__global__ void f() {}", capability);
    EXPECT_EQ(code.starts_with("\177ELF"), std::ranges::count(known, capability) == 1) << capability;
    if (code.starts_with("\177ELF")) continue;
    while (std::ranges::count(known, capability) == 0) --capability;
    EXPECT_THAT(code, ::testing::HasSubstr(".target sm_" + std::to_string(capability) + "\n"));
  }
}

TEST(Target, AGpuThatIsTooOldLearnsWhatWouldWork) {
  EXPECT_THAT([] { check_gpu(kCuda120, 61, 12020); }, refuses_with("capability 6.1", "needs 7.0 or later"));
  EXPECT_THAT([] { check_gpu(kCuda120, 35, 12020); }, refuses_with("capability 3.5", "needs 7.0 or later"));
  EXPECT_THAT([] { check_gpu(kCuda130, 70, 13000); },
              refuses_with("capability 7.0", "CUDA 13.0, needs 7.5 or later", "CUDA 12 takes 7.0"));
}

TEST(Target, ADriverOfAnOlderMajorVersionLearnsWhatWouldWork) {
  EXPECT_THAT([] { check_gpu(kCuda130, 90, 12080); },
              refuses_with("is for CUDA 12.8", "CUDA 13.0 (release 580) or later", "or build with any CUDA 12"));
  EXPECT_THAT([] { check_gpu(kCuda128, 80, 11040); },
              ::testing::ThrowsMessage<GpuError>(::testing::EndsWith("CUDA 12.0 (release 525) or later")));
}

TEST(Target, ADriverOfAnOlderMinorVersionTakesMachineCodeButNoPtx) {
  EXPECT_NO_THROW(check_gpu(kCuda128, 89, 12000));
  EXPECT_NO_THROW(check_gpu(kCuda128, 88, 12080));
  EXPECT_NO_THROW(check_gpu(kCuda120, 120, 13000));
  EXPECT_THAT([] { check_gpu(kCuda128, 88, 12060); },
              refuses_with("PTX", "a driver for CUDA 12.8 or later", "build with CUDA 12.6"));
}

}  // namespace
}  // namespace spectral::test
