#include "cuda/disk_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "spectral/require.h"

namespace spectral::cuda {
namespace {

std::string digest(const std::string& bytes) { return text(std::hex, std::hash<std::string>{}(bytes)); }

}  // namespace

std::filesystem::path DiskCache::user_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "gst-cudaspectral";
  return home != nullptr ? std::filesystem::path(home) / ".cache" / "gst-cudaspectral" : std::filesystem::path();
}

DiskCache::DiskCache(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
    folder_ = folder;
  }
}

// A file is a line with the digest of key and value together, and then the value.
std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::ifstream file(folder_ / digest(key), std::ios::binary);
  std::string expected;
  std::ostringstream value;
  if (!std::getline(file, expected) || !(value << file.rdbuf()) || digest(key + value.str()) != expected)
    return std::nullopt;
  return value.str();
}

bool DiskCache::has_file(const std::string& key) const {
  return !folder_.empty() && access((folder_ / digest(key)).c_str(), F_OK) == 0;
}

// Whoever reads meanwhile finds the old file or the new one, and never a part.
bool DiskCache::store(const std::string& key, const std::string& value) const {
  if (folder_.empty()) return false;
  const std::filesystem::path path = folder_ / digest(key);
  const std::filesystem::path draft = text(path.string(), ".", gettid());
  const bool written = static_cast<bool>(std::ofstream(draft, std::ios::binary) << digest(key + value) << '\n'
                                                                                << value << std::flush);
  if (written && rename(draft.c_str(), path.c_str()) == 0) return true;
  unlink(draft.c_str());
  return false;
}

}  // namespace spectral::cuda
