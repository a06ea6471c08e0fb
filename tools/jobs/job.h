// A job says what it takes and gives, and which elements lie between. Its file registers it.
#pragma once

#include "cli/option.h"
#include "run/chain.h"

namespace spectral::tool {

struct Arguments;
class Plan;

struct Example {
  const char* arguments;
  const char* meaning;
};

struct Job {
  const char* name;
  const char* summary;
  const char* details = "";
  std::vector<Example> examples{};

  bool takes_sound = false;
  bool takes_pictures = false;
  bool spans_pictures = false;  // It compares them, so the still pictures of a folder are one input.
  bool restores_input = false;  // It gives sound or pictures like its input's, by default in the same format.
  bool prints_table = false;    // Unless there is an -o.
  Names formats{};              // The first is that of a folder's results.

  Chain elements{};  // All of ours that it may use, in their order, with its defaults. Their settings are its options.
  Names owners{};    // Where names clash, these elements come first.
  std::vector<Option> options{};

  // May throw UsageError. It is called before any input is opened.
  void (*adjust_reading)(const Arguments& arguments, Reading& reading) = nullptr;
  // Adds the branches for one output.
  void (*plan)(Plan& plan, Output& output) = nullptr;
  // In place of `plan`, for a job with no input: what it prints.
  std::string (*run)() = nullptr;
};

// By name.
const std::vector<const Job*>& jobs();

struct JobRegistration {
  explicit JobRegistration(Job own);
  Job job;
};

inline const Names kTables{"csv", "jsonl"};
inline const Names kArrays{"npy", "npz"};
inline const Names kSounds{"wav", "flac"};
inline const Names kStills{"png", "jpg", "tif"};
inline const Names kVideos{"mp4", "mkv"};

inline Names operator+(Names names, const Names& more) {
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

}  // namespace spectral::tool
