#include "files/table.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "spectral/require.h"

namespace spectral {
namespace {

// A file past the limit is refused by its header, without being read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status {};
    const bool is_open = file >= 0 && fstat(file, &status) == 0;
    size_ = S_ISREG(status.st_mode) ? status.st_size : 0;
    data_ = size_ > 0 ? mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0) : nullptr;
    const int error = errno;
    close(file);
    require(is_open && data_ != MAP_FAILED, std::generic_category().message(error));
    require(S_ISREG(status.st_mode), "it is no regular file");
    require(size_ > 0, "it is empty");
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() { munmap(data_, size_); }

  std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_;
  std::size_t size_;
};

Table read_table(const std::string& path, int rate, const TableWords& words) {
  const MappedFile file(path);
  const std::string_view bytes = file.bytes();
  require(!bytes.starts_with("PK\3\4"), "it is an archive, such as a .npz file: save the ", words.value,
          "s alone with numpy.save");
  if (rate == 0 || bytes.starts_with("\x93NUMPY")) return npy_table(bytes, words);
  Table sound = sound_table(path, bytes);
  if (sound.rate == rate) return sound;
  require(words.resamples, "its rate is ", sound.rate, " Hz and the input's is ", rate, " Hz: resample one of them");
  return resampled_taps(sound, rate);
}

}  // namespace

const Table* TableFile::read(const std::string& wanted_path, int wanted_rate, const TableWords& words) {
  if (wanted_path == path && wanted_rate == rate) return table.get();
  try {
    *this = {wanted_path, wanted_rate,
             wanted_path.empty() ? nullptr : std::make_shared<Table>(read_table(wanted_path, wanted_rate, words))};
  } catch (const SettingsError& error) {
    throw SettingsError(text(words.setting, "=", wanted_path, " cannot be used: ", error.what()));
  }
  return table.get();
}

}  // namespace spectral
