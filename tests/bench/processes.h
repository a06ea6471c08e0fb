#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spectral::bench {

// A temporary folder, which is the current one for as long as this lives.
class Scratch {
 public:
  Scratch();
  ~Scratch();

 private:
  std::filesystem::path before_;
  std::filesystem::path folder_;
};

// Runs gst-launch-1.0. False if it was stopped after `patience` seconds; throws if it fails.
bool run_line(const std::string& line, int patience = 600);

// A WAV file of 1000 Hz.
void write_tone(const char* name, int rate, int seconds);
std::vector<float> last_floats(const char* name, std::ptrdiff_t count);

}  // namespace spectral::bench
