// Faults of the GPU. This is a program of its own, as it stands between the library and the driver.
#include <dlfcn.h>

#include <atomic>
#include <cstring>

#include "elements/audio.h"

namespace {

std::atomic<const char*> failing_action = "";

// A function of the driver that does its work, and then reports a failure if its action is the failing one.
template <class... Arguments>
struct Failing {
  static inline int (*real)(Arguments...) = nullptr;
  static inline const char* action = nullptr;

  static int call(Arguments... arguments) {
    constexpr int kUnknownError = 999;
    const int result = real(arguments...);
    return std::string_view(failing_action) == action ? kUnknownError : result;
  }

  static void* in_place_of(void* function, const char* own_action) {
    real = reinterpret_cast<decltype(real)>(function);
    action = own_action;
    return reinterpret_cast<void*>(&call);
  }
};

}  // namespace

// The CUDA back end finds each function of the driver with this.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" void* dlsym(void* library, const char* symbol) noexcept {
  static const auto real = reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  void* const found = real(library, symbol);
  Dl_info caller{};
  dladdr(__builtin_return_address(0), &caller);
  if (found == nullptr || caller.dli_fname == nullptr || std::strstr(caller.dli_fname, "libspectral-cuda") == nullptr)
    return found;
  const std::string_view name = symbol;
  using U = unsigned;
  if (name == "cuMemAlloc_v2") return Failing<void*, std::size_t>::in_place_of(found, "allocating");
  if (name == "cuModuleLoadData") return Failing<void*, void*>::in_place_of(found, "loading a kernel");
  if (name == "cuStreamSynchronize") return Failing<void*>::in_place_of(found, "work on the GPU");
  if (name == "cuLaunchKernel")
    return Failing<void*, U, U, U, U, U, U, U, void*, void*, void*>::in_place_of(found, "launching a kernel");
  return found;
}

namespace spectral::test {
namespace {

using ::testing::HasSubstr;

class Fault : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    g_unsetenv("GST_SPECTRAL_BACKEND");
    if (!any_gpu()) GTEST_SKIP() << "no usable GPU";
  }
  void TearDown() override { failing_action = ""; }
};

INSTANTIATE_TEST_SUITE_P(Cuda, Fault,
                         ::testing::Values("allocating", "loading a kernel", "launching a kernel", "work on the GPU"));

TEST_P(Fault, IsAnErrorThatNamesItsCause) {
  failing_action = GetParam();
  Chain chain("cudaframer ! cudafft backend=cuda", caps_of(kMono));
  chain.push_all(ramp(0, 5000));
  EXPECT_THAT(chain.error(), HasSubstr(GetParam()));
}

// Some strike while the GPU is prepared, and the others once the work is there.
TEST_P(Fault, UnderAutoIsAWarningAndLosesNothing) {
  const bool is_late = std::string_view(GetParam()) == "work on the GPU";
  if (!is_late) failing_action = GetParam();
  Chain chain("cudaframer frame-size=2048 hop-size=1 center=false window=rectangular ! cudafft max-frequency=0",
              caps_of(kMono));
  const Bytes ones = samples(std::vector(4096, 1.0));
  std::size_t length = 0;
  wait_until([&] {
    chain.push_all(ones);
    length += 4096;
    if (chain.plans().size() > 1) failing_action = GetParam();
    return !chain.warning().empty();
  });
  EXPECT_THAT(chain.warning(), HasSubstr(GetParam()));
  // Earlier results are still on the GPU.
  failing_action = "";
  const Floats sums = chain.finish_floats();
  EXPECT_EQ(std::ranges::count(sums, 2048), length - 2047);
}

}  // namespace
}  // namespace spectral::test
