// Which inputs make which outputs.
#pragma once

#include <mutex>

#include "cli/arguments.h"
#include "output/output.h"

namespace spectral::tool {

struct Task {
  std::string name;  // For messages.
  Names inputs;      // One, or still pictures in order.
  std::vector<Target> targets;
};

// Some files of one folder.
struct Folder {
  std::string path;    // Ends in a slash, or is empty.
  std::string mirror;  // Likewise: its place under the folder that holds all inputs.
  Names files;
};

// The files that the inputs name, and those in their folders that the job can read. `left_out` is a folder of outputs.
std::vector<Folder> find_files(const Arguments& arguments, const std::string& left_out);

class Tasks {
 public:
  // Throws UsageError before anything is written, if an output would harm an input or another output.
  explicit Tasks(const Arguments& arguments);

  bool is_batch() const { return !lone_; }
  std::size_t size() const { return size_; }
  const InputGuard& guard() const { return guard_; }
  // For any thread.
  std::optional<Task> next();

 private:
  void plan_lone();
  void plan_batch();
  void protect(const Task& task);
  void check(const Task& task) const;
  void check_folder(const Folder& folder) const;
  std::string format_for(const std::string& input) const;
  Target target_named(const std::string& name) const;
  // The task that starts at a file of the folder. Sets `file` to where the next one does.
  Task task_at(const Folder& folder, std::size_t& file) const;

  const Arguments& arguments_;
  InputGuard guard_;
  std::optional<Task> lone_;
  std::vector<Folder> folders_;
  std::size_t size_ = 0;
  std::mutex mutex_;  // Guards where next() has got to.
  std::size_t folder_ = 0;
  std::size_t file_ = 0;
};

}  // namespace spectral::tool
