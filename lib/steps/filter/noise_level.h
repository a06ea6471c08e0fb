// The grid passes that find the level of white noise in the spectra of a picture's tiles.
//
// Where a picture is flat, a tile's spectrum is level at the power of the noise. So each tile votes for the level of
// its high frequencies, the more the whiter it is. Black bars have no level, and textures scatter their votes.
// The numbers here gave the best PSNR on crops of 48 photographs, clean and at noise of 1% to 10%.
#pragma once

#include "steps/filter/white_level.h"

namespace spectral {

// A tile's mean power in three rings, as the variance of white noise that has it.
struct alignas(16) RingPowers {
  float low;
  float middle;
  float high;
  float weight;  // Of a tile, the binary logarithm of its level. Of a level, its votes.
};

// The mean of the tiles that vote for a level, and what their votes would be if they were all white. Votes are shares
// of all tiles that have a level.
struct NoiseLevel {
  RingPowers mean;
  float tiles;
};

// Levels are a third of an octave apart, from this power up.
constexpr int kNoiseLevels = 192;
constexpr float kLowestNoiseOctave = -40;

// A point is one of the tiles that vote, and one component.
struct RingPass {
  static constexpr const char* kHeader = "steps/filter/noise_level.h";
  static constexpr const char* kName = "RingPass";

  const Complex<float>* spectra = nullptr;
  RingPowers* rings = nullptr;
  int width = 1;  // Of the transform.
  int height = 1;
  Int64 tiles = 1;
  int voters = 1;
  int components = 1;
  float unit_power = 1;  // Of a bin, for noise of variance 1.
  // For each voter, how far its mean is from black and white. It may be null.
  const float* headroom = nullptr;

  constexpr int columns() const { return voters; }
  constexpr int lines() const { return components; }

  // The axes are left out, as a tile's mean and its edges leak along them. A large tile is sampled.
  SPECTRAL_INLINE void run(int voter, int component) const {
    const int pitch = width / 2 + 1;
    const Complex<float>* const bins = spectra + (voter * tiles / voters * components + component) * pitch * height;
    float sums[3] = {};
    float counts[3] = {};
    for (int y = 1; y < height; y += divide_up(height, 64)) {
      for (int x = 1; x < pitch; x += divide_up(width, 64)) {
        const float fx = static_cast<float>(x) / static_cast<float>(width);
        const float fy = static_cast<float>(lesser(y, height - y)) / static_cast<float>(height);
        const float radius = fx * fx + fy * fy;
        const Complex<float> bin = bins[Int64{y} * pitch + x];
        const int own = radius > 0.25F ? 2 : radius > 0.11F ? 1 : radius > 0.0225F ? 0 : -1;
        SPECTRAL_UNROLL
        for (int ring = 0; ring < 3; ++ring) {
          sums[ring] += ring == own ? bin.re * bin.re + bin.im * bin.im : 0;
          counts[ring] += ring == own ? unit_power : 0;
        }
      }
    }
    RingPowers found{sums[0] / counts[0], sums[1] / counts[1], sums[2] / counts[2]};
    found.weight = quick_log2((found.middle + found.high) / 2);
    // Clipped noise is white too, but lower. So few such tiles vote that they win only where there are no others.
    const bool is_clipped = headroom != nullptr && headroom[voter] < 1.4F * sqrtf(found.high);
    rings[component * voters + voter] = is_clipped && voter % 64 != 0 ? RingPowers{} : found;
  }
};

// A point is one level of one component.
struct VotePass {
  static constexpr const char* kHeader = "steps/filter/noise_level.h";
  static constexpr const char* kName = "VotePass";

  const RingPowers* rings = nullptr;
  NoiseLevel* levels = nullptr;
  int voters = 1;
  int components = 1;

  static constexpr int columns() { return kNoiseLevels; }
  constexpr int lines() const { return components; }

  SPECTRAL_INLINE void run(int level, int component) const {
    const float octave = kLowestNoiseOctave + static_cast<float>(level) / 3;
    const float power = quick_exp2(octave);
    RingPowers sums{};
    float near = 0;
    float all = 0;
    const auto count = [&](const RingPowers& tile) {
      all += tile.low > 0 ? 1 : 0;
      const float distance = (tile.weight - octave) * 1.25F;
      if (!(distance * distance < 1 && tile.low > 0)) return;
      const float flatness = lesser(1.5F * power * quick_reciprocal(tile.low), 1.0F);
      near += 1 - distance * distance;
      const float vote = (1 - distance * distance) * flatness * flatness * flatness * flatness;
      sums = {sums.low + vote * tile.low, sums.middle + vote * tile.middle, sums.high + vote * tile.high,
              sums.weight + vote};
    };
    // A GPU waits for several loads at once.
    constexpr int kTogether = 8;
    for (int first = 0; first < voters; first += kTogether) {
      RingPowers tiles[kTogether];
      SPECTRAL_UNROLL
      for (int at = 0; at < kTogether; ++at)
        tiles[at] = first + at < voters ? rings[component * voters + first + at] : RingPowers{};
      SPECTRAL_UNROLL
      for (const RingPowers& tile : tiles) count(tile);
    }
    all = greater(all, 1.0F);
    levels[component * kNoiseLevels + level] = {
        {sums.low / sums.weight, sums.middle / sums.weight, sums.high / sums.weight, sums.weight / all}, near / all};
  }
};

// A point is one component. It gets the variance of its noise.
struct NoisePass {
  static constexpr const char* kHeader = "steps/filter/noise_level.h";
  static constexpr const char* kName = "NoisePass";

  const NoiseLevel* levels = nullptr;
  float* variances = nullptr;
  int components = 1;
  float grain = 0;  // As a share of white.
  WhiteLevel white{};
  const float* least = nullptr;  // A variance that is known to be there. It may be null.

  constexpr int columns() const { return components; }
  static constexpr int lines() { return 1; }

  struct Winner {
    NoiseLevel level{};
    float doubt = 0;
  };

  // Noise lies under every texture. So tiles of texture well below a level cast doubt on it.
  static SPECTRAL_INLINE Winner elect(const NoiseLevel* own) {
    Winner winner;
    float highest = 0;
    float against = 0;
    for (int level = 0; level < kNoiseLevels; ++level) {
      if (level >= 4) against += own[level - 4].tiles - 0.8F * own[level - 4].mean.weight;
      const float votes = own[level].mean.weight;
      if (!(votes > 1e-12F)) continue;
      const float doubt = 1.4F * against / votes;
      const float score = votes / (1 + doubt * doubt);
      if (score > highest) highest = score, winner = {own[level], doubt};
    }
    return winner;
  }

  SPECTRAL_INLINE void run(int component, int /*y*/) const {
    const Winner winner = elect(levels + component * kNoiseLevels);
    const RingPowers& best = winner.level.mean;
    if (!(best.high > 0)) return static_cast<void>(variances[component] = 0);
    // Some or all of the highest ring is texture. In white tiles, a spectrum that still falls shows that. In others it
    // is the more so if few have this level, unless their spectrum falls to it.
    const float whiteness = best.weight / winner.level.tiles;
    const float fall = greater(best.middle / best.high - 1, 0.0F);
    const float rarity = 1 / (1 + 43 * winner.level.tiles * winner.level.tiles);
    const float texture = whiteness * 1.84F * fall + (1 - whiteness) * (0.3F + 0.47F * rarity / (1 + 1.9F * fall));
    const float highest = 1.07F * best.high;
    const float noise = highest * (1 - texture) / (1 + winner.doubt * winner.doubt / 2.9F);
    // A photograph that counts as clean has grain of up to twice `grain`. Only so much of that may go that the picture
    // stays within 45 dB of itself.
    const float deviation = grain * white.value();
    const float usual = deviation * deviation;
    const float removed = usual + greater(noise - usual, 0.0F) * clamp(best.high / usual - 3, 0, 1);
    variances[component] = lesser(highest, least != nullptr ? greater(removed, *least) : removed);
  }
};

}  // namespace spectral
