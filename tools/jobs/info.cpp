#include <hwy/targets.h>
#include <sndfile.h>
#include <spectral/stream.h>

#include "jobs/plan.h"
#include "run/gpus.h"

namespace spectral::tool {
namespace {

std::string cpu_paths() {
  Names usable;
  Names lacking;
  for (std::int64_t target = 1; target > 0 && target <= HWY_TARGETS;
       target = static_cast<std::int64_t>(2ULL * target)) {
    if ((HWY_TARGETS & target) != 0)
      ((hwy::SupportedTargets() & target) != 0 ? usable : lacking).emplace_back(hwy::TargetName(target));
  }
  const std::string names = text(usable.front(), ", on ", g_get_num_processors(), " cores");
  return names + (lacking.empty() ? "" : "; not " + joined(lacking) + ", which this processor lacks");
}

// Only a kernel that has run shows that the driver, the compiler and the GPU go together.
std::string trial_on(int device) {
  try {
    Stream stream({Frames{.frame_size = 256}, {Fft{}}}, {Backend::cuda, device});
    const std::vector<float> samples(1024);
    stream.push(std::as_bytes(std::span(samples)));
    stream.take().value().on_host();
    return "a kernel runs";
  } catch (const GpuError& error) {
    return text("not usable: ", error.what());
  }
}

std::string gpu_paths() {
  std::string lines;
  for (int device = 0; device < std::max(count_gpus(), 1); ++device) {
    try {
      const std::shared_ptr<Gpu> gpu = Gpu::open(device);
      lines += text("GPU ", device, ":   ", gpu->name(), "; ", trial_on(device), "\n");
    } catch (const GpuError& error) {
      lines +=
          text(count_gpus() > 0 ? text("GPU ", device, ":   not usable: ") : "GPU:     none: ", error.what(), "\n");
    }
  }
  return lines;
}

std::string other_formats() {
  try {
    return formats().versions();
  } catch (const StreamError& error) {
    return error.what();
  }
}

std::string describe_machine() {
  const char* const backend = g_getenv("GST_SPECTRAL_BACKEND");
  return text("Version: ", VERSION, ", on ", adopt(gst_version_string()), "\nCPU:     ", cpu_paths(), "\n", gpu_paths(),
              "Default: ",
              backend != nullptr && *backend != '\0'
                  ? text(backend, ", as GST_SPECTRAL_BACKEND says")
                  : "the CPU, and a GPU once the work repays its start; --backend chooses",
              "\nFiles:   ", sf_version_string(), "; ", other_formats(), "\n");
}

const JobRegistration kInfo({.name = "info",
                             .summary = "Which GPUs and CPU paths there are, and why any is missing",
                             .details = "It runs a small kernel on each GPU.",
                             .examples = {{"", "What this machine offers"}},
                             .run = describe_machine});

}  // namespace
}  // namespace spectral::tool
