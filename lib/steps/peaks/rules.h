// What a peak is, on the CPU and the GPU alike. The back ends differ only in how they look for the strongest.
#pragma once

#include "steps/fft/bins.h"
#include "steps/peaks/local_floor.h"
#include "steps/peaks/plateau.h"
#include "steps/peaks/prominence.h"

namespace spectral {

struct PeakShape {
  BinShape bins;
  int dimensions = 1;
  int center_x = 0;  // The window's centre in the padded row, where phases are taken.
  int center_y = 0;
  int max_peaks = 1;
  FloorShape floor{};

  bool operator==(const PeakShape&) const = default;
};

// Powers are in the input's scaling. Frequencies are in bins in 1-D, and the squares of cycles a pixel in 2-D.
struct PeakValues {
  float self_conjugate_power = 1;  // Undoes the scaling that those bins alone have.
  float min_db = 0;
  float level_offset_db = 0;  // From a power to its level.
  float threshold_power = 0;
  float plateau_floor = 0;  // A plateau under this is too weak to matter, or is the floor of dB.
  float min_frequency = 0;
  float max_frequency = 0;
  float hz_per_bin = 1;
  float prominence_ratio = 1;  // How far the power must dip on both sides; 1 asks nothing.
  float least_share = 1;       // A peak's bin has at least this share of its interpolated power.
  int min_distance = 1;
  int interpolate = 0;
  int ignore_dc = 0;
  float floor_share = 1;  // The floor has at most this share of a peak's power.
};

constexpr float kMaxPower = 3.4e38F;  // A row with more, or with NaN, has no peaks.

// Powers within this share of a maximum are level with it.
constexpr float kLevelShare = 2e-5F;

// The bits of a float are nearly its logarithm, and a parabola's top lies above its middle point by at most an eighth
// of the difference of the other two. So given the bits of a peak's power, and those differences summed over the axes,
// the bits of its interpolated power are at most this plus kRiseSlack.
constexpr unsigned rise_bound(unsigned power, unsigned spread) { return power + (spread >> 3); }
constexpr unsigned kRiseSlack = 1U << 20;

// No two neighbours are both peaks.
constexpr int most_peaks(const PeakShape& shape) { return lesser(shape.max_peaks, row_bins(shape.bins) / 2 + 1); }

// Floats for each peak.
constexpr int slot_floats(const PeakShape& shape) { return shape.floor.cells > 0 ? 5 : 4; }

// The factor that makes a self-conjugate bin comparable with its neighbours. One at the dB floor is left as flat
// as they are.
SPECTRAL_INLINE float self_conjugate_factor(Output unit, float value, const PeakValues& values) {
  return unit == Output::db && value <= values.min_db ? 1 : values.self_conjugate_power;
}

struct Candidate {
  float power = 0;  // Interpolated. 0 where there is no peak.
  int position = 0;
  float x = 0;
  float y = 0;
  bool mirrored = false;
  bool is_plateau = false;

  SPECTRAL_INLINE bool outranks(const Candidate& other) const {
    return (power > other.power) | ((power == other.power) & (power > 0) & (position < other.position));
  }
};

// `Row` gives power(position), and phase(position) for complex bins.
template <class Row>
struct PeakRules {
  const PeakShape shape;
  const PeakValues& values;
  const Row& row;

  SPECTRAL_INLINE int width() const { return shape.bins.width; }
  SPECTRAL_INLINE int height() const { return shape.bins.transform.height; }
  SPECTRAL_INLINE int period() const { return shape.bins.transform.width; }
  SPECTRAL_INLINE bool iq() const { return shape.bins.transform.iq != 0; }

  // A quick test that the bins of all peaks pass.
  SPECTRAL_INLINE bool is_near_band(int position) const {
    if (shape.dimensions == 2) return true;
    const auto frequency = static_cast<float>(position + lowest_frequency(shape.bins));
    return (frequency + 1 >= values.min_frequency && frequency - 1 <= values.max_frequency) || (iq() && position == 0);
  }

  // It spares the search the bins that the settings rule out. A plateau's peak may lie far from its highest bin.
  SPECTRAL_INLINE bool may_reach_band(int position) const {
    if (is_near_band(position)) return true;
    const float level = row.power(position) * (1 - kLevelShare);
    return (position > 0 && row.power(position - 1) >= level) ||
           (position < width() - 1 && row.power(position + 1) >= level);
  }

  SPECTRAL_INLINE bool is_ignored_dc(int position) const {
    return !iq() && shape.bins.first == 0 && (position == 0) & (values.ignore_dc != 0);
  }

  // The position of the bin next to column x and row y of the periodic spectrum, or -1 if the row does not keep it.
  // Here and below, & and | spare the GPU branches.
  SPECTRAL_INLINE int neighbour(int x, int y, int dx, int dy) const {
    x += dx + shape.bins.first;
    x = dx < 0 && x < 0 ? period() - 1 : dx > 0 && x == period() ? 0 : x;
    y = dy < 0 && y == 0 ? height() - 1 : dy > 0 && y == height() - 1 ? 0 : y + dy;
    const bool is_beyond = dx != 0 && !iq() && 2 * x > period();
    x = (is_beyond ? period() - x : x) - shape.bins.first;
    if (shape.dimensions == 1)
      return width() == spectrum_width(shape.bins.transform) || (x >= 0 && x < width()) ? x : -1;
    return ((is_beyond & (y != 0)) | is_mirror_image(x, y) ? height() - y : y) * width() + x;
  }

  // Columns 0 and Nyquist hold both bins of each mirror pair. This is the one that does not count.
  SPECTRAL_INLINE bool is_mirror_image(int x, int y) const {
    return (2 * y > height()) & ((x == 0) | (2 * x == period()));
  }

  // The whole periodic spectrum, as a PlateauWalk sees it. Bins that the row does not keep lie far below.
  struct Field {
    const PeakRules& rules;

    SPECTRAL_INLINE int width() const { return rules.period(); }
    SPECTRAL_INLINE int height() const { return rules.height(); }
    SPECTRAL_INLINE int position(Cell point) const {
      if (!rules.iq() && 2 * point.x > width()) point = {width() - point.x, wrap(-point.y, height())};
      if (rules.is_mirror_image(point.x, point.y)) point.y = height() - point.y;
      const int x = point.x - rules.shape.bins.first;
      return x >= 0 && x < rules.width() ? point.y * rules.width() + x : -1;
    }
    SPECTRAL_INLINE float value(Cell point) const {
      const int at = position(point);
      return at < 0 ? -1 : rules.row.power(at);
    }
    SPECTRAL_INLINE Int64 remoteness(Cell point) const {
      const Int64 x = Int64{rules.iq() ? point.x - width() / 2 : lesser(point.x, width() - point.x)} * height();
      const Int64 y = Int64{lesser(point.y, height() - point.y)} * width();
      return x * x + y * y;
    }
    SPECTRAL_INLINE bool is_barred(Cell point) const {
      return rules.is_ignored_dc(position(point)) ||
             (rules.is_cut() &&
              (position({wrap(point.x - 1, width()), 0}) < 0 || position({wrap(point.x + 1, width()), 0}) < 0));
    }
  };

  SPECTRAL_INLINE bool is_cut() const { return width() != spectrum_width(shape.bins.transform); }

  SPECTRAL_INLINE Cell point_at(int position) const {
    const int y = shape.dimensions == 2 ? static_cast<int>(static_cast<unsigned>(position) / width()) : 0;
    return {position - y * width(), y};
  }

  // Fills `around`, which is [y][x], and returns the highest of the other bins in it. One that is cut off is too high.
  SPECTRAL_INLINE float read_around(int position, float (&around)[3][3]) const {
    const Cell point = point_at(position);
    // Only along an odd size does a bin lie next to its own mirror image, with which it makes no plateau.
    const bool meets_itself = period() % 2 == 1 || (shape.dimensions == 2 && height() % 2 == 1);
    float highest = 0;
    around[1][1] = row.power(position);
    SPECTRAL_UNROLL
    for (int index = 0; index < 9; ++index) {
      const int dx = index % 3 - 1;
      const int dy = index / 3 - 1;
      if (index == 4 || (dy != 0 && shape.dimensions == 1)) continue;
      const int other = neighbour(point.x, point.y, dx, dy);
      if (is_cut() && other < 0) return kMaxPower;
      const float beside = around[dy + 1][dx + 1] = row.power(other);
      highest = higher_of(highest, meets_itself & (other == position) ? 0 : beside);
    }
    return highest;
  }

  // Whether a maximum is level with just one neighbour, which is lower, and not with the bin beyond that. Noise has
  // such pairs, and they are ordinary peaks. This spares them the walk, whose code a GPU would first have to fetch.
  SPECTRAL_INLINE bool is_level_pair(Cell point, const float (&around)[3][3]) const {
    const float level = around[1][1] - around[1][1] * kLevelShare;
    int count = 0;
    int direction = 4;
    SPECTRAL_UNROLL
    for (int index = 0; index < 9; ++index) {
      if (index == 4 || (index / 3 != 1 && shape.dimensions == 1)) continue;
      const bool is_level = around[index / 3][index % 3] >= level;
      count += is_level;
      direction = is_level ? index : direction;
    }
    if (count != 1 || period() <= 2 || height() == 2) return false;
    const Cell beyond{wrap(point.x + shape.bins.first + 2 * (direction % 3 - 1), period()),
                      wrap(point.y + 2 * (direction / 3 - 1), height())};
    return Field{*this}.value(beyond) < level;
  }

  // Whether the maximum at `position`, which is level with a neighbour, may lie on a plateau.
  SPECTRAL_INLINE bool needs_walk(int position) const {
    float around[3][3] = {};
    const float highest = read_around(position, around);
    return highest == around[1][1] || !is_level_pair(point_at(position), around);
  }

  SPECTRAL_INLINE Plateau walk(int position) const {
    const Field field{*this};
    const Cell point = point_at(position);
    return PlateauWalk<Field>(field, {point.x + shape.bins.first, point.y}, row.power(position) * kLevelShare).settle();
  }

  // The peak that the bin at `position` stands for, if there is one that passes the threshold and the band. Unless it
  // `WalksPlateaus`, this has no branch, and `is_plateau` marks a peak that is void if it needs_walk().
  template <bool WalksPlateaus = true>
  SPECTRAL_INLINE Candidate candidate(int position) const {
    float around[3][3] = {};
    const float highest = read_around(position, around);
    Cell point = point_at(position);
    bool is_peak = !is_ignored_dc(position) & !is_mirror_image(point.x, point.y) & (around[1][1] >= highest);
    bool is_level = highest >= around[1][1] * (1 - kLevelShare);
    is_peak &= (!is_level) | ((around[1][1] > values.plateau_floor) & (around[1][1] < kMaxPower));
    is_level &= is_peak;
    Plateau plateau;
    if (WalksPlateaus && is_level && needs_walk(position)) [[unlikely]] {
      plateau = walk(position);
      if (!plateau.is_peak) return {};
      position = Field{*this}.position(plateau.point);
      point = point_at(position);
      read_around(position, around);
      flatten_around(plateau.flat_axes, around);
    }

    const float inverse = quick_reciprocal(around[1][1]);
    Offset offset;  // It rises in octaves.
    offset.rise = fit_parabola(around[1][0] * inverse, around[1][2] * inverse, offset.x);
    if (shape.dimensions == 2) {
      offset.rise += fit_parabola(around[0][1] * inverse, around[2][1] * inverse, offset.y);
      if (plateau.is_flat && values.interpolate != 0)
        offset = onto_crest(plateau.flat_axes, {point.x, point.y - (2 * point.y > height() ? height() : 0)}, offset);
    }
    Candidate peak{around[1][1] * (quick_exp2(offset.rise) * (is_self_conjugate(shape.bins, position) ? 0.25F : 1)),
                   position,
                   static_cast<float>(point.x + lowest_frequency(shape.bins)) + offset.x,
                   static_cast<float>(point.y) + offset.y,
                   false,
                   WalksPlateaus ? plateau.is_flat : is_level};
    const float frequency = fold(peak);
    is_peak &= (peak.power >= values.threshold_power) & (frequency >= values.min_frequency) &
               (frequency <= values.max_frequency);
    if (!is_peak) peak.power = 0;
    return peak;
  }

  // Finds the `offset` of the top of the parabola through the logarithms of `before`, 1 and `after`, and returns the
  // rise in octaves.
  SPECTRAL_INLINE float fit_parabola(float before, float after, float& offset) const {
    const float left = quick_log2(clamp(before, 0.01F, 1));
    const float right = quick_log2(clamp(after, 0.01F, 1));
    const float ratio = (left - right) * quick_reciprocal(lesser(left + right, -1e-20F));
    offset = clamp(ratio, -1, 1) * (values.interpolate != 0 ? 0.5F : 0);
    return -0.25F * (left - right) * offset;
  }

  // Brings a peak into the range and the units in which it is reported. Returns the frequency that the band tests.
  SPECTRAL_INLINE float fold(Candidate& peak) const {
    const auto size = static_cast<float>(period());
    if (shape.dimensions == 1) {
      if (2 * peak.x < -size) peak.x += size;
      return peak.x;
    }
    if (2 * peak.x > size) peak.x -= size;
    peak.mirrored = peak.x < 0;
    const auto rows = static_cast<float>(height());
    peak.x = fabsf(peak.x);
    if (peak.mirrored) peak.y = rows - peak.y;
    if (2 * peak.y >= rows) peak.y -= rows;
    peak.x *= 1 / size;
    peak.y *= 1 / rows;
    return peak.x * peak.x + peak.y * peak.y;
  }

  SPECTRAL_INLINE LocalFloor<Row> floor_at(int position) const { return {row, shape.floor, width(), position}; }

  // Whether it is far enough over the floor, and prominent. `last` is what the test of an earlier peak has left.
  SPECTRAL_INLINE bool stands_out(const Candidate& peak, Highland& last) const {
    if (shape.dimensions == 2) return true;
    if (shape.floor.cells > 0 && !floor_at(peak.position).is_at_most(peak.power * values.floor_share)) return false;
    if (values.prominence_ratio >= 1) return true;
    const Prominence<Row> prominence{row, width(), iq() && !is_cut(), values.prominence_ratio};
    return prominence.holds(peak.position, peak.is_plateau ? 3 * kLevelShare : 0, last);
  }

  // Whether two bins are the same or under min-distance apart, the short way round and mirror images included.
  SPECTRAL_INLINE bool are_too_close(int a, int b) const {
    if (a == b || values.min_distance <= 1) return a == b;
    const auto near = [&](int difference, int size) {
      difference = difference < 0 ? -difference : difference;
      difference = difference >= size ? difference - size : difference;
      return lesser(difference, size - difference) < values.min_distance;
    };
    if (shape.dimensions == 1) return near(a - b, period());
    const int ay = a / width();
    const int by = b / width();
    const int ax = a - ay * width();
    const int bx = b - by * width();
    return (near(ax - bx, period()) && near(ay - by, height())) || (near(ax + bx, period()) && near(ay + by, height()));
  }

  // Fills `slot` with x, y, level, phase and any SNR.
  SPECTRAL_INLINE void describe(const Candidate& peak, float* slot) const {
    const int position = peak.position;
    slot[3] = not_a_number();
    slot[0] = peak.x * values.hz_per_bin;
    slot[1] = peak.y;
    slot[2] = kDbPerOctave * quick_log2(peak.power) + values.level_offset_db;
    if (shape.dimensions == 1 && shape.floor.cells > 0)
      slot[4] = kDbPerOctave * (quick_log2(peak.power) - quick_log2(greater(floor_at(position).power(), 1e-37F)));
    if (shape.bins.output != Output::complex) return;
    const int y = shape.dimensions == 2 ? static_cast<int>(static_cast<unsigned>(position) / width()) : 0;
    float turns = row.phase(position) * static_cast<float>(0.5 / kPi);
    turns += turns_at(transform_index(shape.bins, position - y * width()), shape.center_x, period());
    if (shape.dimensions == 2) turns += turns_at(y, shape.center_y, height());
    turns -= rintf(turns);
    slot[3] = (peak.mirrored ? -turns : turns) * static_cast<float>(2 * kPi);
  }

  // How far bin `k` of a DFT of length `size` has turned at sample `n`, less whole turns.
  static SPECTRAL_INLINE float turns_at(int k, int n, int size) {
    const unsigned steps = size <= 0x8000 ? static_cast<unsigned>(k * n) % size : Int64{k} * n % size;
    return static_cast<float>(steps) * (1 / static_cast<float>(size));
  }
};

}  // namespace spectral
