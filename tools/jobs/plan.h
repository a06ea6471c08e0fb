#pragma once

#include "cli/arguments.h"

namespace spectral::tool {

// What one worker has of the machine.
struct Share {
  int gpu = -1;
  int threads = 1;
};

// The branches for one input, as a job puts them together.
class Plan {
 public:
  Plan(const Arguments& arguments, const InputInfo& input, Warn warn, const Share& share)
      : arguments_(arguments), input_(input), warn_(std::move(warn)), share_(share) {}

  const Arguments& arguments() const { return arguments_; }
  const InputInfo& input() const { return input_; }
  void warn(const std::string& warning) const { warn_(warning); }

  // With the job's defaults, and over them `values`. The user's own go over both.
  Element element(const std::string& factory, const Values& values = {}) const;
  Chain elements(const Names& factories) const;
  // The element, if the user has set anything on it.
  Chain optional(const std::string& factory) const;
  // cudaframer or cudatile2d, as the input needs.
  Element source(const Values& values = {}) const;
  // An element that starts a chain, in this worker's share of the machine.
  Element first(const std::string& factory, const Values& values = {}) const;
  // The user's value, which the job then sees to itself.
  std::optional<std::string> withhold(const std::string& factory, const std::string& name);
  // For source(): a frame-size of `usual`, or a smaller one if the sound is shorter than so many of those.
  Values frames_to_fit(std::int64_t usual, int frames = 1) const;
  // Whether the user has asked cudaaverage for more than one result.
  bool has_periods() const;

  // Each adds a branch, whose chain gives what the name says.
  void end_in_peaks(const Chain& chain, Output& output);
  void end_in_bins(const Chain& chain, Output& output, bool has_times = true);
  void end_in_sound(const Chain& chain, Output& output);
  void end_in_pictures(const Chain& chain, Output& output, bool is_drawn);
  // For a writer of the job's own, which does what `afterwards` says with the bins or peaks. `part` tells a
  // second array of one output from the first.
  void end_in_writer(const Chain& chain, const Output& output, std::shared_ptr<Writer> writer,
                     const std::string& afterwards, const std::string& part = "");

  Encoding encoding(const Output& output, bool is_drawn) const;

  // Throws UsageError for a setting of an element that is not there.
  std::vector<Branch> finish();

 private:
  void apply(const Assignment& given);

  const Arguments& arguments_;
  const InputInfo& input_;
  Warn warn_;
  Share share_;
  std::vector<Branch> branches_;
  Names withheld_;
};

// --width and --height.
std::vector<Option> size_options();
// Those, and --frequency-scale, which starts as `scale`.
std::vector<Option> plot_options(const char* scale);
PlotStyle plot_style(const Arguments& arguments, int height, const char* scale);

}  // namespace spectral::tool
