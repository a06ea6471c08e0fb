#include "output/array.h"

#include <list>

#include "files/npy_header.h"

namespace spectral::tool {
namespace {

const ArrayType kCoordinate{ElementType::float64};

void complete_npy(Temporary& file, const ArrayType& type, std::int64_t count, bool is_transposed = false) {
  require_system(ftruncate(file.descriptor(), NpyHeader::kBytes + count * type.bytes()) == 0, file.owner());
  file.write_at(0, NpyHeader(type, is_transposed).bytes(count));
}

}  // namespace

void ArrayWriter::take(GstSample* sample) {
  rows_.read(sample);
  if (rows_.frames() == 0) return;
  if (frames_ == 0) {
    const std::string room(NpyHeader::kBytes, '\0');
    if (output_.target().format == "npz") {
      values_.emplace(output_.folder(), output_.shown_name());
      times_.emplace(output_.folder(), output_.shown_name()).append(room);
    }
    values().append(room);
  }
  values().append(as_text(rows_.values()));
  frames_ += rows_.frames();
  if (!times_) return;
  std::vector<double> times;
  for (std::int64_t frame = 0; frame < rows_.frames(); ++frame) times.push_back(rows_.seconds(frame));
  times_->append(as_text(std::span(times)));
}

void ArrayWriter::complete(const ArrayType& type, std::int64_t frames, bool is_transposed) {
  complete_npy(values(), type, frames, is_transposed);
  if (!times_) return;
  complete_npy(*times_, kCoordinate, frames);
  write_archive(type);
}

void ArrayWriter::write_archive(const ArrayType& type) {
  std::vector<ZipMember> members{{"values.npy", values_->path()}, {"time.npy", times_->path()}};
  std::list<Temporary> files;
  for (const NamedAxis& axis : type.axes) {
    std::vector<double> coordinates;
    for (std::int64_t index = 0; index < axis.size; ++index) coordinates.push_back(axis.at(index));
    const Temporary& file = files.emplace_back(output_.folder(), output_.shown_name());
    file.append(NpyHeader(kCoordinate).bytes(axis.size).append(as_text(std::span(coordinates))));
    members.push_back({name_of(axis) + ".npy", file.path()});
  }
  try {
    formats().write_zip(output_.file().path(), members);
  } catch (const StreamError& error) {
    throw FileError(output_.shown_name(), error.what());
  }
}

std::shared_ptr<Writer> array_writer(Output& output) { return std::make_shared<ArrayWriter>(output); }

}  // namespace spectral::tool
