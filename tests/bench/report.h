// Results are printed as Markdown tables.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace spectral::bench {

inline std::string fixed(double value, int decimals = 0) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

inline std::string ratio(double value) { return fixed(value, 2) + "x"; }

inline void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) std::cout << "| " << cell << ' ';
  std::cout << '|' << std::endl;
}

inline void print_head(const std::string& title, const std::vector<std::string>& columns) {
  std::cout << '\n' << title << "\n\n";
  print_row(columns);
  print_row(std::vector<std::string>(columns.size(), "---"));
}

inline double quantile(std::vector<double> values, double share = 0.5) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
}

inline double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The median seconds of each job. They take turns, so that a busy spell of the machine slows them alike.
inline std::vector<double> median_seconds(const std::vector<std::function<void()>>& jobs, int rounds = 7) {
  std::vector<std::vector<double>> times(jobs.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t job = 0; job < jobs.size(); ++job) times[job].push_back(seconds_of(jobs[job]));
  }
  std::vector<double> medians(jobs.size());
  std::ranges::transform(times, medians.begin(), [](const std::vector<double>& each) { return quantile(each); });
  return medians;
}

}  // namespace spectral::bench
