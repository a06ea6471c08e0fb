// The floor around a bin of a 1-D spectrum, as an ordered-statistic CFAR finds it, on the CPU and the GPU alike.
#pragma once

#include "core/order_statistic.h"

namespace spectral {

// A *cell* is a bin that the window keeps apart from the last: with zero padding, they are several bins apart.
struct FloorShape {
  int cells = 0;  // On each side. 0 asks for no floor.
  int stride = 1;

  bool operator==(const FloorShape&) const = default;
};

// Those next to the bin, which a peak's own power spills into.
constexpr int kGuardCells = 2;

// The floor is the median of as many cells on one side as on the other, which on a slope is the level in the middle.
// Near an end those are too few to trust, so it is also no lower than the median of the full count, taken further in.
template <class Row>
class LocalFloor {
 public:
  SPECTRAL_INLINE LocalFloor(const Row& row, const FloorShape& shape, int width, int position)
      : row_(row),
        shape_(shape),
        position_(position),
        before_(position / shape.stride - kGuardCells),
        after_((width - 1 - position) / shape.stride - kGuardCells) {}

  // A bin without a cell on each side has no floor. Counting is enough for this.
  SPECTRAL_INLINE bool is_at_most(float power) const {
    const auto holds = [&](Reach reach) {
      int count = 0;
      each_cell(reach, [&](float cell) { count += cell <= power ? 1 : 0; });
      return count > reach.middle();
    };
    return even().before > 0 && holds(even()) && (even().before == shape_.cells || holds(full()));
  }

  SPECTRAL_INLINE float power() const {
    const auto median = [&](Reach reach) {
      return order_statistic(reach.middle(), [&](const auto& visit) { each_cell(reach, visit); });
    };
    return greater(median(even()), even().before == shape_.cells ? 0 : median(full()));
  }

 private:
  struct Reach {
    int before;
    int after;

    constexpr int middle() const { return (before + after) / 2; }
  };

  SPECTRAL_INLINE Reach even() const {
    const int cells = lesser(shape_.cells, lesser(before_, after_));
    return {cells, cells};
  }

  SPECTRAL_INLINE Reach full() const {
    return {lesser(before_, 2 * shape_.cells - lesser(after_, shape_.cells)),
            lesser(after_, 2 * shape_.cells - lesser(before_, shape_.cells))};
  }

  template <class Visit>
  SPECTRAL_INLINE void each_cell(Reach reach, const Visit& visit) const {
    const auto run = [&](int first, int count) {
#ifdef __CUDACC_RTC__
#pragma unroll 2
#endif
      for (int cell = 0; cell < count; ++cell) visit(row_.power(first + cell * shape_.stride));
    };
    run(position_ - (kGuardCells + reach.before) * shape_.stride, reach.before);
    run(position_ + (kGuardCells + 1) * shape_.stride, reach.after);
  }

  const Row& row_;
  FloorShape shape_;
  int position_;
  int before_;  // The cells that the row has.
  int after_;
};

}  // namespace spectral
