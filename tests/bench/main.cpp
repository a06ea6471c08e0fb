// Times libspectral beside its peers, and checks every result that it times.
//
//   bench [--no-avx512] [SECTION...] [WORKLOAD...]
#include <hwy/targets.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "bench/sections.h"
#include "bench/workload.h"

namespace spectral::bench {
namespace {

struct Section {
  std::string name;
  void (*run)(const Names& workloads);
};

// For sections whose peers are Python libraries. `script` lies in the source's folder of tests.
void run_script(const std::string& script) {
  std::cout.flush();
  setenv("SPECTRAL_TESTS", SPECTRAL_TESTS, 1);
  if (std::system(("\"$SPECTRAL_TESTS\"/" + script).c_str()) != 0) throw std::runtime_error(script + " has failed");
}

void command_section(const Names& /*workloads*/) { run_script("peers bench"); }
void sound_section(const Names& /*workloads*/) { run_script("python/run --bench-sound"); }
void pictures_section(const Names& /*workloads*/) { run_script("python/run --bench-pictures"); }
void python_section(const Names& /*workloads*/) { run_script("python/run --bench"); }

std::string processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "an unnamed processor";
}

void run(Names workloads) {
  const std::vector<Section> all{
      {"cpu", cpu_section},           {"spectrum", spectrum_section}, {"pictures", pictures_section},
      {"text", text_section},         {"control", control_section},   {"soak", soak_section},
      {"command", command_section},   {"python", python_section},     {"convolve", convolve_section},
      {"sound", sound_section},
#ifdef SPECTRAL_BENCH_GPU
      {"gpu", gpu_section},           {"outputs", outputs_section},   {"sizes", sizes_section},
      {"channels", channels_section}, {"loops", loops_section},       {"answers", answers_section},
      {"streams", streams_section},   {"auto", auto_section},         {"jobs", jobs_section},
      {"sweep", sweep_section},
#endif
  };
  if (std::erase(workloads, "--no-avx512") > 0)
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX2 - 1));
  std::vector<Section> chosen;
  for (const Section& section : all) {
    if (std::erase(workloads, section.name) > 0) chosen.push_back(section);
  }
  if (chosen.empty() && !workloads.empty()) throw std::invalid_argument("name a section before the workloads");
  const std::filesystem::path tests = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  setenv("GST_PLUGIN_PATH", (tests.parent_path() / "plugins").c_str(), 1);
  std::cout << processor() << ", " << hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()) << '\n';
  for (const Section& section : chosen.empty() ? all : chosen) {
    try {
      section.run(workloads);
    } catch (const GpuError& error) {
      if (!chosen.empty()) throw;
      std::cout << "\nSection " << section.name << " is left out: " << error.what() << '\n';
    }
  }
}

}  // namespace
}  // namespace spectral::bench

int main(int count, char** arguments) {
  try {
    spectral::bench::run({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
  }
}
