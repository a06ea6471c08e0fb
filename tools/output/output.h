// Where a result goes. A file has its name only once it is whole.
#pragma once

#include <optional>

#include "output/input_guard.h"
#include "output/temporary.h"

namespace spectral::tool {

// A name such as out%04d.png.
struct Numbering {
  std::string before;
  int digits = 0;
  std::string after;

  static std::optional<Numbering> in(const std::string& name);
  std::string name_of(std::int64_t number) const;
};

struct Target {
  std::string name;    // "-" is standard output, and none the speakers or a window.
  std::string format;  // An extension.
  std::optional<Numbering> numbering{};
  bool makes_folders = false;

  bool is_played() const { return name.empty(); }
  bool is_table() const { return format == "csv" || format == "jsonl"; }
  bool is_array() const { return format == "npy" || format == "npz"; }
  bool is_sound() const { return format == "wav" || format == "flac"; }
  bool is_still() const { return format == "png" || format == "jpg" || format == "tif"; }
  bool is_video() const { return format == "mp4" || format == "mkv"; }
};

class Output {
 public:
  Output(Target target, const InputGuard& guard) : target_(std::move(target)), guard_(guard) {}
  ~Output();

  const Target& target() const { return target_; }
  std::string shown_name() const { return target_.name == "-" ? "standard output" : target_.name; }

  // Nothing is made before this.
  void open();
  // A table reaches a pipe at once.
  void append(std::string_view bytes);
  // What will become the output, for any other format.
  Temporary& file() { return *staged_; }
  // A folder for more temporary files.
  const std::string& folder() const { return folder_; }
  // Adds a file to a numbered sequence.
  void add_numbered(std::string_view bytes);
  void commit();

 private:
  void copy_to_pipe();
  std::string staged_name(std::int64_t number) const { return text(staged_->path(), "/", number); }

  Target target_;
  const InputGuard& guard_;
  std::string folder_;
  std::string path_;  // With links followed.
  std::optional<mode_t> old_mode_;
  int pipe_ = -1;  // Or a device, which is written to and never replaced.
  std::optional<Temporary> staged_;
  std::int64_t numbered_ = 0;
};

}  // namespace spectral::tool
