#pragma once

#include <optional>

#include "jobs/job.h"

namespace spectral::tool {

// A value for a property of the first of `elements` that is in the pipeline.
struct Assignment {
  std::string option;  // As it was spelled.
  Names elements;
  std::string name;
  std::string value;
};

// A command line that has been read and checked.
struct Arguments {
  const Job* job;
  Names inputs{};
  Names outputs{};
  Values options{};  // The command's own.
  std::vector<Assignment> assignments{};

  bool has(const std::string& option) const { return options.contains(option); }
  std::string value(const std::string& option, const std::string& otherwise = "") const {
    return has(option) ? options.at(option) : otherwise;
  }
  double number(const std::string& option, double otherwise) const {
    return has(option) ? g_ascii_strtod(options.at(option).c_str(), nullptr) : otherwise;
  }

  // The last value that may go to this property.
  std::optional<std::string> setting(const std::string& element, const std::string& name) const;
  // Whether some value is meant for this element before any other.
  bool sets(const std::string& element) const;
};

// `words` starts with the job's name. Throws UsageError.
Arguments read_arguments(const Job& job, std::span<char*> words);

}  // namespace spectral::tool
