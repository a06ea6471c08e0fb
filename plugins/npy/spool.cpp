#include "npy/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace spectral::gst {
namespace {

void check_spool(bool succeeded) {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(
      cause, std::generic_category(),
      text("streamable=false cannot keep its data in ", g_get_tmp_dir(), " (TMPDIR names another folder)"));
}

}  // namespace

Spool::Spool() {
  std::string path = text(g_get_tmp_dir(), "/npyenc-XXXXXX");
  file_ = g_mkstemp_full(path.data(), O_RDWR | O_CLOEXEC, 0600);
  check_spool(file_ >= 0);
  unlink(path.c_str());
}

Spool::~Spool() { close(file_); }

void Spool::append(std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(file_, &bytes[done], bytes.size() - done, static_cast<off_t>(written_ + done));
    check_spool(count > 0);
    done += count;
  }
  written_ += bytes.size();
}

Buffer Spool::take() {
  if (taken_ == written_) return nullptr;
  const std::size_t bytes = std::min<std::size_t>(written_ - taken_, 1 << 20);
  Buffer piece(gst_buffer_new_allocate(nullptr, bytes, nullptr));
  const ssize_t count = pread(file_, Mapping(piece.get(), GST_MAP_WRITE).writable(), bytes, static_cast<off_t>(taken_));
  check_spool(count > 0);
  gst_buffer_set_size(piece.get(), count);
  taken_ += count;
  return piece;
}

}  // namespace spectral::gst
