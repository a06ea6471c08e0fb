#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace spectral::cuda {

// Values by key, a file each. It is only a shortcut: whatever cannot be written is dropped, and whatever is damaged
// is missing. As it holds code, a folder that another user could write to is not used.
class DiskCache {
 public:
  // gst-cudaspectral in $XDG_CACHE_HOME or ~/.cache.
  static std::filesystem::path user_folder();

  explicit DiskCache(const std::filesystem::path& folder);

  std::optional<std::string> find(const std::string& key) const;
  bool has_file(const std::string& key) const;
  // False if the value was dropped.
  bool store(const std::string& key, const std::string& value) const;

 private:
  std::filesystem::path folder_;  // Empty if it cannot be used.
};

}  // namespace spectral::cuda
