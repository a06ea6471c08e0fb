// The parts of the benchmark. Each prints its tables, and throws if a result that it timed is wrong.
#pragma once

#include <string>
#include <vector>

namespace spectral::bench {

using Names = std::vector<std::string>;

void cpu_section(const Names& workloads);
void gpu_section(const Names& workloads);

}  // namespace spectral::bench
