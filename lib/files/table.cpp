#include "files/table.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>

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

PictureReader picture_reader = nullptr;

Table read_table(const std::string& path, int rate, const TableWords& words) {
  const MappedFile file(path);
  const std::string_view bytes = file.bytes();
  require(!bytes.starts_with("PK\3\4"), "it is an archive, such as a .npz file: save the ", words.value,
          "s alone with numpy.save");
  const bool is_array = bytes.starts_with("\x93NUMPY");
  if (words.is_picture && !is_array) return picture_reader != nullptr ? picture_reader(path) : picture_table(bytes);
  if (rate == 0 || is_array) return npy_table(bytes, words);
  Table sound = sound_table(path, bytes);
  if (sound.rate == rate) return sound;
  require(words.resamples, "its rate is ", sound.rate, " Hz and the input's is ", rate, " Hz: resample one of them");
  return resampled_taps(sound, rate);
}

}  // namespace

void internal::set_picture_reader(PictureReader reader) { picture_reader = reader; }

void require_real(const Table& table, const char* what) {
  require(!table.is_complex, what, " is complex: use real numbers");
  require(std::ranges::all_of(table.values, [](std::complex<float> value) { return std::isfinite(value.real()); }),
          what, " has a value that is not finite");
}

void resolve_picture(std::shared_ptr<const Table>& given, std::string& location, TableFile& file, const char* setting) {
  if (location.empty()) return;
  require(!given, setting, " and an array are both set: keep one");
  require_real(*file.read(std::exchange(location, ""), 0, picture_words(setting)), setting);
  given = file.table;
}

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
