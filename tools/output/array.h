#pragma once

#include "output/rows.h"
#include "output/writers.h"

namespace spectral::tool {

// Writes frames as they come, so that memory does not grow with them. A .npz has the axes too.
class ArrayWriter : public Writer {
 public:
  explicit ArrayWriter(Output& output) : output_(output) {}

  void take(GstSample* sample) override;
  void finish() override { complete(frame_type(rows_.layout()), frames_, false); }

 protected:
  // Keeps the first `frames` frames, as an array of `type`. Transposed, its last axis counts them.
  void complete(const ArrayType& type, std::int64_t frames, bool is_transposed);

  const Layout& layout() const { return rows_.layout(); }
  std::int64_t frames() const { return frames_; }
  // Its values start at NpyHeader::kBytes.
  Temporary& values() { return values_ ? *values_ : output_.file(); }

 private:
  void write_archive(const ArrayType& type);

  Output& output_;
  RowReader rows_;
  std::int64_t frames_ = 0;
  std::optional<Temporary> values_;  // The members of a .npz.
  std::optional<Temporary> times_;
};

}  // namespace spectral::tool
