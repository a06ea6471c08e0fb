#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "common.h"

namespace spectral::tool {

// The files that are read, under whatever name or link.
class InputGuard {
 public:
  // "-" is standard input.
  void add(const std::string& name) {
    struct stat status {};
    if (is_file(name, STDIN_FILENO, status)) files_.emplace_back(status.st_dev, status.st_ino);
  }

  // After the last add().
  void seal() { std::ranges::sort(files_); }

  // "-" is standard output.
  void check(const std::string& output) const {
    struct stat status {};
    if (is_file(output, STDOUT_FILENO, status) &&
        std::ranges::binary_search(files_, Identity(status.st_dev, status.st_ino)))
      throw UsageError((output == "-" ? "standard output" : output) + " is an input: give the output another name");
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;

  static bool is_file(const std::string& name, int standard, struct stat& status) {
    return (name == "-" ? fstat(standard, &status) : stat(name.c_str(), &status)) == 0 && S_ISREG(status.st_mode);
  }

  std::vector<Identity> files_;
};

}  // namespace spectral::tool
