// The parts of the benchmark. Each prints its tables, and throws if a result that it timed is wrong.
#pragma once

#include <string>
#include <vector>

namespace spectral::bench {

// What the command line names, or nothing for the usual.
using Names = std::vector<std::string>;

void cpu_section(const Names& workloads);
void control_section(const Names& workloads);
void spectrum_section(const Names& workloads);
void convolve_section(const Names& parts);
void loops_section(const Names& workloads);
void answers_section(const Names& workloads);
void soak_section(const Names& backends);
void gpu_section(const Names& workloads);
void outputs_section(const Names& workloads);
void sizes_section(const Names& workloads);
void jobs_section(const Names& jobs);
void text_section(const Names& workloads);
void channels_section(const Names& workloads);
void streams_section(const Names& workloads);
void auto_section(const Names& workloads);
void sweep_section(const Names& sizes);

}  // namespace spectral::bench
