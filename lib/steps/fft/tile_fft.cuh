// The fused 2-D transform of a real tile, within one warp.
//
// Each lane first transforms two columns as one complex column. After one exchange through shared memory, lane l
// transforms line l of the result, which by symmetry also gives line H - l. Lines 0 and H / 2 are real, and share lane
// 0.
#pragma once

#include "cuda/fragment.cuh"
#include "steps/fft/butterflies.cuh"

namespace spectral {

template <TeamShape Shape>
class TileFft {
 public:
  using Threads = Team<Shape>;

  template <class Load>
  static SPECTRAL_INLINE auto run(const Threads& team, const Load& load, const Launch& /*launch*/) {
    constexpr int kWidth = Load::kWidth;
    constexpr int kHeight = Load::kHeight;
    constexpr int kPairs = divide_up(Load::kLast, 2);
    constexpr int kLines = divide_up(kHeight, 2);
    constexpr int kPitch = kPairs | 1;  // Odd, so that a column meets each bank once.
    auto* const exchange = reinterpret_cast<float4*>(team.scratch);

    Point column[kHeight];
    load.template fill<kPairs>(team, column);
    dft<kHeight, first_bits(Load::kLines)>(&column[0], &column[0]);
    team.sync();
    if (team.lane_in(0, kPairs)) {
      const float first = 0.5F * load.column_weight(team.lane);
      const float second = 0.5F * load.column_weight(lesser(team.lane + kPairs, Load::kLast - 1));
      const Point middle = kHeight % 2 == 0 ? column[kHeight / 2] : Point{0, 0};
      exchange[team.lane] =
          make_float4(column[0].re * first, middle.re * first, column[0].im * second, middle.im * second);
      SPECTRAL_UNROLL
      for (int y = 1; y < kLines; ++y) {
        const TwoBins bins = separate(column[y], column[kHeight - y]);
        exchange[y * kPitch + team.lane] =
            make_float4(bins.first.re * first, bins.first.im * first, bins.second.re * second, bins.second.im * second);
      }
    }
    team.sync();

    Point line[kWidth];
    const float4* const own = exchange + (team.lane_in(0, kLines) ? team.lane : 0) * kPitch;
    SPECTRAL_UNROLL
    for (int x = 0; x < kPairs; ++x) {
      const float4 pair = own[x];
      line[x] = {pair.x, pair.y};
      if (x + kPairs < Load::kLast) line[x + kPairs] = {pair.z, pair.w};
    }
    dft<kWidth, first_bits(Load::kLast)>(&line[0], &line[0]);

    Fragment<Point, Map<kWidth / 2 + 1, kHeight>> fragment{{team}};
    SPECTRAL_UNROLL
    for (int x = 0; x <= kWidth / 2; ++x) {
      const Point mirror = line[(kWidth - x) % kWidth];
      const TwoBins bins = team.lane == 0 ? separate(line[x], mirror) : TwoBins{line[x], {mirror.re, -mirror.im}};
      fragment.values[2 * x] = bins.first;
      fragment.values[2 * x + 1] = bins.second;
    }
    return fragment;
  }

 private:
  static constexpr Bits64 first_bits(int count) { return ~Bits64{0} >> (64 - count); }

  // Even slots hold a lane's own line, and odd slots its other one.
  template <int Columns, int Height>
  struct Map {
    static constexpr int kSlots = 2 * Columns;
    static constexpr int kLength = Columns * Height;
    static constexpr bool kInOrder = false;
    const Threads& team;

    SPECTRAL_INLINE bool has(int slot) const { return team.lane_in(slot % 2 * (Height % 2), divide_up(Height, 2)); }
    SPECTRAL_INLINE int line(int slot) const {
      return slot % 2 == 0 ? team.lane : team.lane == 0 ? Height / 2 : Height - team.lane;
    }
    SPECTRAL_INLINE int position(int slot) const { return line(slot) * Columns + slot / 2; }
  };
};

}  // namespace spectral
