#include "output/output.h"

#include <fcntl.h>

#include <filesystem>
#include <fstream>

namespace spectral::tool {

// A letter after it makes it part of a word, as in "50%done".
std::optional<Numbering> Numbering::in(const std::string& name) {
  static GRegex* const pattern =
      g_regex_new("^(.*)%(0\\d)?d(?![[:alpha:]])([^/]*)$",
                  static_cast<GRegexCompileFlags>(G_REGEX_RAW | G_REGEX_DOTALL), {}, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  if (g_regex_match(pattern, name.c_str(), {}, &match) == FALSE) return std::nullopt;
  const auto group = [&](int number) { return adopt(g_match_info_fetch(match, number)); };
  return Numbering{group(1), std::atoi(group(2).c_str()), group(3)};
}

std::string Numbering::name_of(std::int64_t number) const {
  return before + adopt(g_strdup_printf("%0*" G_GINT64_FORMAT, digits, number)) + after;
}

Output::~Output() {
  if (pipe_ >= 0) close(pipe_);
}

void Output::open() {
  if (target_.is_played()) return;
  const std::string& name = target_.name;
  path_ = name;
  struct stat status {};
  const bool is_standard = name == "-" || name == "/dev/stdout";
  const bool exists = !is_standard && stat(name.c_str(), &status) == 0;
  if (is_standard || (exists && !S_ISREG(status.st_mode))) {
    pipe_ = is_standard ? dup(STDOUT_FILENO) : ::open(name.c_str(), O_WRONLY | O_CLOEXEC);
    require_system(pipe_ >= 0, shown_name());
    folder_ = g_get_tmp_dir();
    if (!target_.is_table()) staged_.emplace(folder_, shown_name() + ", by way of " + folder_);
    return;
  }
  if (exists) {
    require_system(access(name.c_str(), W_OK) == 0, name);
    old_mode_ = status.st_mode & ACCESSPERMS;
    path_ = std::filesystem::canonical(name);
  }
  folder_ = adopt(g_path_get_dirname(path_.c_str()));
  if (target_.makes_folders && access(folder_.c_str(), F_OK) != 0)
    require_system(g_mkdir_with_parents(folder_.c_str(), 0777) == 0, folder_);
  staged_.emplace(folder_, name, target_.numbering ? Temporary::Kind::folder : Temporary::Kind::file);
}

void Output::append(std::string_view bytes) {
  staged_ ? staged_->append(bytes) : write_all(pipe_, bytes, shown_name());
}

void Output::add_numbered(std::string_view bytes) {
  const std::string name = target_.numbering->name_of(numbered_);
  guard_.check(name);
  Temporary picture(staged_->path(), name);
  picture.append(bytes);
  picture.rename_to(staged_name(numbered_++));
}

void Output::copy_to_pipe() {
  std::ifstream whole(staged_->path(), std::ios::binary);
  std::string piece(1 << 16, '\0');
  while (whole.read(piece.data(), std::ssize(piece)).gcount() > 0)
    write_all(pipe_, {piece.data(), static_cast<std::size_t>(whole.gcount())}, shown_name());
  require_system(whole.eof(), staged_->owner());
}

void Output::commit() {
  if (!staged_) return;
  staged_->close();
  if (pipe_ >= 0) return copy_to_pipe();
  for (std::int64_t number = 0; number < numbered_; ++number) {
    const std::string name = target_.numbering->name_of(number);
    require_system(rename(staged_name(number).c_str(), name.c_str()) == 0, name);
  }
  if (target_.numbering) return;
  if (old_mode_) chmod(staged_->path().c_str(), *old_mode_);
  staged_->rename_to(path_);
}

}  // namespace spectral::tool
