// Peaks as lines of a table, for text and for messages.
#pragma once

#include <spectral/layout.h>

#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace spectral {
inline namespace internal {

struct Column {
  enum class Kind { count, integer, seconds, frequency, single };

  // What it shows. The floats of a peak's slot come last.
  enum Place : int { frame, time, x, y, component, rank, slot };

  const char* name;
  Kind kind;
  int place = slot;
};

// In columns and in caps, in the order of PeakExtra.
inline constexpr std::array kPeakExtraNames{"clarity", "snr", "ratio", "valid"};

SPECTRAL_API std::vector<Column> peak_columns(const Layout& layout);

// Whether their table always has a line for a row without a peak.
SPECTRAL_API bool lists_empty_rows(const Layout& layout);

constexpr int kMaxNumberChars = 32;

// In the fewest digits that read back as the same number, and in any locale alike. Returns their end.
SPECTRAL_API char* write_number(char* to, Column::Kind kind, double value);

// Which frame a row is from.
struct FrameLabel {
  std::int64_t number = 0;  // Since the start or the last flush.
  double seconds = 0;       // In stream time.
};

// Calls `visit` with the values of `columns`, for each peak in the rows of one frame. `label_of` takes a row's index.
// With `empty_rows`, a row without a peak is visited once, with rank 0 and NaN for the peak's values.
template <class LabelOf, class Visit>
void each_peak(const Layout& layout, std::span<const Column> columns, const float* slots, const LabelOf& label_of,
               const Visit& visit, bool empty_rows = false) {
  constexpr std::size_t kMostColumns = 16;
  const int floats = layout.row_width();
  const double offset = layout.domain == Domain::spectrum ? layout.center_frequency : 0;
  std::size_t row = 0;
  for (const Grid& grid : layout.grids) {
    for (std::int64_t tile = 0; tile < std::int64_t{grid.columns} * grid.rows; ++tile) {
      for (const int component : grid.components) {
        const float* slot = slots + row * floats * layout.max_peaks;
        const FrameLabel label = label_of(row++);
        for (int rank = 0; rank < layout.max_peaks; ++rank, slot += floats) {
          if (std::isnan(slot[2]) && (rank > 0 || !empty_rows)) break;
          const double labels[] = {static_cast<double>(label.number),
                                   label.seconds,
                                   layout.pixel_size * static_cast<double>(layout.x.center(tile % grid.columns)),
                                   layout.pixel_size * static_cast<double>(layout.y.center(tile / grid.columns)),
                                   1.0 * component,
                                   1.0 * rank,
                                   layout.dimensions == 1 ? offset + slot[0] : slot[0]};
          double values[kMostColumns];
          for (std::size_t at = 0; const Column& column : columns)
            values[at++] = column.place <= Column::slot ? labels[column.place] : slot[column.place - Column::slot];
          visit(std::span<const double>(values, columns.size()));
        }
      }
    }
  }
}

}  // namespace internal
}  // namespace spectral
