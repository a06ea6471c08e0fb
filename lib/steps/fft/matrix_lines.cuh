// The second half of a matrix's transform: from the spectra of its columns to its bins.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/line_fft.cuh"
#include "steps/fft/line_threads.cuh"

namespace spectral {

// As half of a convolution, it keeps only `Filtered` bins, and gives the conjugates of their products with a table.
template <TeamShape Threading, MatrixPlan Plan, int Filtered = 0>
class MatrixLines {
  static constexpr MatrixPlan kPlan = Plan;
  static constexpr Matrix kMatrix = matrix_of(kPlan);
  static constexpr int kWidth = kMatrix.width;
  static constexpr int kHeight = kMatrix.height;
  static constexpr int kColumns = kMatrix.columns();
  static constexpr int kLines = kMatrix.lines();
  static constexpr int kPitch = kPlan.middle_pitch;
  static constexpr bool kFolded = kMatrix.is_folded;
  static constexpr bool kReal = kMatrix.is_real;

  using Line = LineFft<kPlan.lines.line, kMatrix.turned()>;
  using In = typename Line::In;
  using Out = typename Line::Out;

 public:
  using Threads = Team<Threading>;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& launch) {
    return run_on(team, load.points(), launch.twiddles);
  }

  static SPECTRAL_INLINE auto run_on(const Threads& team, const Point* middle, const Point* table) {
    const From from(team);
    const To to(team);
    Point points[In::kCount];
    Point bins[Out::kCount];
    fill(from, middle, points);
    Line::template run<0, kWidth>(from, to, points, bins, table);
    Fragment<Point, Map> fragment{{to}};
    SPECTRAL_UNROLL
    for (int slot = 0; slot < Map::kSlots; ++slot) {
      Point& bin = fragment.values[slot] = bins[Map::source(slot)];
      if (fragment.map.is_mirrored(slot)) bin = conjugate(bin);
      if (Filtered > 0 && fragment.map.has(slot))
        bin = conjugate(bin * table_entry(table + Line::kTableLength + fragment.map.position(slot)));
    }
    return fragment;
  }

 private:
  // In global memory, neighbouring threads must meet neighbouring values. The bins of a folded row lie across its
  // lines.
  static constexpr bool kIsPart = Threads::kParts > 0;
  using From = LineThreads<Threads, kPlan.lines, kLines, kIsPart>;
  using To = LineThreads<Threads, kPlan.lines, kLines, kIsPart && (!kFolded || kPlan.lines.line.count == 1)>;

  static SPECTRAL_INLINE void fill(const From& from, const Point* middle, Point (&points)[In::kCount]) {
    const Point* const own = middle + from.line * kPitch + from.lane;
    const Point* const mirror = middle + (from.line == 0 ? 0 : kHeight - from.line) * kPitch + from.lane;
    SPECTRAL_UNROLL
    for (int slot = 0; slot < In::kCount; ++slot) {
      points[slot] = {0, 0};
      if (!is_lane_in<From::kSize>(from.lane, 0, In::lanes(slot))) continue;
      if constexpr (kReal) {
        const bool is_second = from.reaches(In::first(slot), kColumns);
        const int at = In::first(slot) - (is_second ? kColumns : 0);
        const Point half = mirror[at] * 0.5F;
        const Point bin = own[at];
        points[slot] = is_second ? Point{fmaf(bin.im, 0.5F, half.im), fmaf(bin.re, -0.5F, half.re)}
                                 : Point{fmaf(bin.re, 0.5F, half.re), fmaf(bin.im, 0.5F, -half.im)};
      } else {
        points[slot] = own[In::first(slot)];
      }
    }
  }

  // A real line's later half stands for bins of its mirror image. In a tile, columns 0 and Nyquist stand for both,
  // and so have a further slot each.
  struct Map {
    static constexpr int kSlots = Out::kCount + (kFolded ? 0 : 2 - kWidth % 2);
    static constexpr int kLength = Filtered > 0 ? Filtered : spectrum_bins(kPlan.transform);
    static constexpr bool kInOrder = false;
    To to;

    static constexpr int further_column(int slot) { return slot == Out::kCount ? 0 : kWidth / 2; }
    static constexpr int source(int slot) {
      if (slot < Out::kCount) return slot;
      const int column = further_column(slot);
      return column % Out::kButterflies / To::kSize * Out::kRadix + column / Out::kButterflies;
    }

    SPECTRAL_INLINE bool is_mirrored(int slot) const {
      return kReal && (slot >= Out::kCount || to.reaches(Out::first(slot), kFolded ? kColumns : kWidth / 2 + 1));
    }
    SPECTRAL_INLINE int column(int slot) const {
      return slot < Out::kCount ? Out::first(slot) + to.lane : further_column(slot);
    }
    SPECTRAL_INLINE bool has(int slot) const {
      if (!to.has_line) return false;
      const bool is_own_mirror = to.line == 0 || (kHeight % 2 == 0 && to.line == kHeight / 2);
      if (slot >= Out::kCount) return !is_own_mirror && Out::first(source(slot)) + to.lane == further_column(slot);
      if (!to.lane_in(0, Out::lanes(slot))) return false;
      if (Filtered > 0) return Filtered == kWidth * kHeight || position(slot) < Filtered;
      const bool is_nyquist =
          kFolded && kWidth % 2 == 0 && to.line == 0 && !to.reaches(Out::first(slot), kWidth / 2 + 1);
      return !is_mirrored(slot) || !is_own_mirror || is_nyquist;
    }
    SPECTRAL_INLINE int line(int slot) const { return kFolded ? 0 : is_mirrored(slot) ? kHeight - to.line : to.line; }
    SPECTRAL_INLINE int position(int slot) const {
      if constexpr (kFolded) {
        const int bin = Out::first(slot) * kHeight + (to.lane * kHeight + to.line);
        return is_mirrored(slot) ? kWidth * kHeight - bin : bin;
      } else {
        return line(slot) * (kWidth / 2 + 1) +
               (slot < Out::kCount && is_mirrored(slot) ? kWidth - column(slot) : column(slot));
      }
    }
  };
};

}  // namespace spectral
