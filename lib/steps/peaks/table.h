// Peaks as lines of a table, for text and for messages.
#pragma once

#include <spectral/layout.h>

#include <array>
#include <cmath>
#include <span>

namespace spectral {
inline namespace internal {

struct Column {
  enum class Kind { count, integer, seconds, frequency, single };

  const char* name;
  Kind kind;
};

SPECTRAL_API std::span<const Column> peak_columns(const Layout& layout);

constexpr int kMaxNumberChars = 32;

// In the fewest digits that read back as the same number, and in any locale alike. Returns their end.
SPECTRAL_API char* write_number(char* to, Column::Kind kind, double value);

// Which frame a row is from.
struct FrameLabel {
  std::int64_t number = 0;  // Since the start or the last flush.
  double seconds = 0;       // In stream time.
};

// Calls `visit` with the values of the columns, for each peak in the rows of one frame. `label_of` takes a row's index.
// With `empty_rows`, a row without a peak is visited once, with rank 0 and NaN for the peak's values.
template <class LabelOf, class Visit>
void each_peak(const Layout& layout, const float* slots, const LabelOf& label_of, const Visit& visit,
               bool empty_rows = false) {
  const std::size_t count = peak_columns(layout).size();
  const double offset = layout.domain == Domain::spectrum ? layout.center_frequency : 0;
  std::size_t row = 0;
  for (const Grid& grid : layout.grids) {
    for (std::int64_t tile = 0; tile < std::int64_t{grid.columns} * grid.rows; ++tile) {
      for (const int component : grid.components) {
        const float* slot = slots + 4 * row * layout.max_peaks;
        const FrameLabel label = label_of(row++);
        const auto frame = static_cast<double>(label.number);
        for (int rank = 0; rank < layout.max_peaks; ++rank, slot += 4) {
          if (std::isnan(slot[2]) && (rank > 0 || !empty_rows)) break;
          if (layout.dimensions == 1) {
            const double values[10] = {frame,   label.seconds, 1.0 * component, 1.0 * rank, offset + slot[0],
                                       slot[2], slot[3]};
            visit(std::span(values, count));
          } else {
            const double values[] = {frame,
                                     label.seconds,
                                     static_cast<double>(layout.x.center(tile % grid.columns)),
                                     static_cast<double>(layout.y.center(tile / grid.columns)),
                                     1.0 * component,
                                     1.0 * rank,
                                     slot[0],
                                     slot[1],
                                     slot[2],
                                     slot[3]};
            visit(std::span(values, count));
          }
        }
      }
    }
  }
}

}  // namespace internal
}  // namespace spectral
