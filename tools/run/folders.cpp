#include <filesystem>
#include <map>

#include "file_names.h"
#include "run/tasks.h"

namespace spectral::tool {
namespace {

namespace fs = std::filesystem;

// With a slash at its end.
std::string full_path(const std::string& folder) {
  return (fs::absolute(folder.empty() ? "." : folder) / "").lexically_normal();
}

class Finder {
 public:
  Finder(const Arguments& arguments, std::string left_out) : job_(*arguments.job), left_out_(std::move(left_out)) {}

  void add(const std::string& input) {
    if (g_file_test(input.c_str(), G_FILE_TEST_IS_DIR) == FALSE) {
      const std::size_t start = input.rfind('/') + 1;
      narrow_root(input.substr(0, start));
      return add_file(input.substr(0, start), input.substr(start));
    }
    const std::string folder = input.ends_with('/') ? input : input + '/';
    narrow_root(folder);
    // Among sounds, a picture is a cover or an earlier result.
    if (job_.takes_sound && scan(folder, false) > 0) return;
    if (job_.takes_pictures && scan(folder, true) > 0) return;
    throw FileError(input, text("it holds no ", job_.takes_sound ? "sound" : "picture", " or video"));
  }

  std::vector<Folder> finish() {
    std::vector<Folder> all;
    for (auto& [path, folder] : folders_) {
      folder.mirror = path.substr(root_.size());
      std::ranges::sort(folder.files, is_naturally_before);
      folder.files.erase(std::unique(folder.files.begin(), folder.files.end()), folder.files.end());
      all.push_back(std::move(folder));
    }
    return all;
  }

 private:
  void narrow_root(const std::string& folder) {
    const std::string path = full_path(folder);
    if (root_.empty()) root_ = path;
    while (!path.starts_with(root_)) root_.erase(root_.rfind('/', root_.size() - 2) + 1);
  }

  // Both files of a SigMF recording stand for it.
  void add_file(const std::string& folder, std::string name) {
    if (name.ends_with(".sigmf-data")) name.replace(name.size() - 4, 4, "meta");
    if (last_ == nullptr || last_->path != folder)
      last_ = &folders_.try_emplace(full_path(folder), Folder{folder}).first->second;
    last_->files.push_back(std::move(name));
  }

  // Hidden files and links to folders are passed over. A folder that cannot be read counts as a file, to fail as one.
  std::size_t scan(const std::string& folder, bool wants_pictures) {
    std::size_t count = 0;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.')) continue;
      const FileKind kind = kind_of(name);
      const bool is_folder = entry.is_directory(error);
      if (is_folder && (entry.is_symlink(error) || fs::equivalent(entry, left_out_, error))) continue;
      if (is_folder && access(entry.path().c_str(), R_OK | X_OK) == 0) {
        count += scan(folder + name + '/', wants_pictures);
      } else if (is_folder || kind == FileKind::video ||
                 (kind != FileKind::unknown && (kind == FileKind::picture) == wants_pictures)) {
        add_file(folder, name);
        ++count;
      }
    }
    require_system(count > 0 || access(folder.c_str(), R_OK) == 0, folder);
    return count;
  }

  const Job& job_;
  std::string left_out_;
  std::string root_;
  std::map<std::string, Folder> folders_;  // By their full paths.
  Folder* last_ = nullptr;
};

}  // namespace

std::vector<Folder> find_files(const Arguments& arguments, const std::string& left_out) {
  Finder finder(arguments, left_out);
  for (const std::string& input : arguments.inputs) finder.add(input);
  return finder.finish();
}

}  // namespace spectral::tool
