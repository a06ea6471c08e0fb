#include "output/temporary.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>

namespace spectral::tool {
namespace {

struct Living {
  std::mutex mutex;
  std::set<const Temporary*> all;
};

Living& living() {
  static Living& own = *new Living;
  return own;
}

void remove_path(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EPIPE) throw ReaderGone();
    require_system(count >= 0, name);
    bytes.remove_prefix(count);
  }
}

Temporary::Temporary(const std::string& folder, std::string owner, Kind kind)
    : path_(folder + "/.cudaspectral-XXXXXX"), owner_(std::move(owner)) {
  if (kind == Kind::file) descriptor_ = g_mkstemp_full(path_.data(), O_RDWR | O_CLOEXEC, 0666);
  require_system(kind == Kind::file ? descriptor_ >= 0 : g_mkdtemp(path_.data()) != nullptr, owner_);
  const std::scoped_lock lock(living().mutex);
  living().all.insert(this);
}

Temporary::~Temporary() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!is_renamed_) remove_path(path_);
  const std::scoped_lock lock(living().mutex);
  living().all.erase(this);
}

void Temporary::remove_all() {
  living().mutex.lock();
  for (const Temporary* each : living().all) remove_path(each->path_);
}

void Temporary::append(std::string_view bytes) const { write_all(descriptor_, bytes, owner_); }

void Temporary::write_at(std::int64_t offset, std::string_view bytes) const {
  require_system(lseek(descriptor_, offset, SEEK_SET) >= 0, owner_);
  append(bytes);
}

void Temporary::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
  errno = EIO;
  require_system(pread(descriptor_, bytes.data(), bytes.size(), offset) == std::ssize(bytes), owner_);
}

void Temporary::close() { require_system(descriptor_ < 0 || ::close(std::exchange(descriptor_, -1)) == 0, owner_); }

void Temporary::rename_to(const std::string& name) {
  close();
  require_system(rename(path_.c_str(), name.c_str()) == 0, owner_);
  is_renamed_ = true;
}

}  // namespace spectral::tool
