// Stripes only tell how far they moved across themselves, so their correlation is a ridge.
#include <cmath>

#include "elements/audio.h"

namespace spectral::test {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

SPECTRAL_ELEMENT_SUITE(Ridges, 1);
SPECTRAL_ELEMENT_SUITE(RandomRidges, 24);

// Pictures whose pixel (x, y) depends on a x + b y alone. From the first to the second, that moves by `shift`.
struct Stripes {
  int width;
  int height;
  int a;
  int b;
  double shift;

  // The x and y of each peak.
  Floats find(std::mt19937& random, const std::string& tiler, const std::string& correlator,
              const std::string& search = "") const {
    const int period = a != 0 ? width : height;
    std::vector<int> grays(period);
    for (int& gray : grays) gray = 2 * between(random, 0, 127);
    const auto gray_at = [&](double place) { return grays[(static_cast<int>(place) % period + period) % period]; };
    Chain chain(
        text("cudatile2d tile-width=0 ", tiler, " ! cudafft ! cudacorrelate ", correlator, " ! cudapeak ", search),
        text("video/x-raw, format=GRAY8, framerate=1/1, width=", width, ", height=", height));
    const int stride = GST_ROUND_UP_4(width);
    for (const double moved : {0.0, shift}) {
      Bytes pixels(std::size_t{1} * stride * height);
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
          const double place = a * x + b * y - moved;
          pixels[y * stride + x] = (gray_at(std::floor(place)) + gray_at(std::ceil(place))) / 2;
        }
      }
      chain.push(to_buffer(pixels));
    }
    Floats places;
    const Floats slots = chain.finish_floats();
    for (std::size_t at = 0; at < slots.size() && !std::isnan(slots[at]); at += 4)
      places.insert(places.end(), {slots[at], slots[at + 1]});
    return places;
  }

  Floats nearest() const {
    return {static_cast<float>(shift * a / (a * a + b * b)), static_cast<float>(shift * b / (a * a + b * b))};
  }
};

TEST_P(Ridges, VerticalStripesMoveSideways) {
  for (const std::string weighting : {"weighting=none", "weighting=phase"}) {
    for (const Stripes stripes : {Stripes{64, 64, 1, 0, 20}, {320, 240, 1, 0, 20}})
      EXPECT_THAT(stripes.find(random_, "", weighting), Pointwise(FloatNear(1e-3), stripes.nearest())) << weighting;
  }
}

TEST_P(RandomRidges, HaveOnePeakAtTheirNearestPoint) {
  const auto [a, b] = one_of<std::pair<int, int>>(random_, {{1, 0}, {0, 1}, {1, 1}, {1, -1}});
  const int width = one_of(random_, {60, 64, 67, 150});
  const Stripes stripes{width, a * b != 0 ? width : one_of(random_, {64, 59}), a, b,
                        one_of(random_, {20.0, -13.0, 0.0})};
  const std::string tiler = one_of<std::string>(random_, {"", "remove-mean=true"});
  const bool whitens = one_in(random_, 2);
  // Half of the ridge's height, which is far above all others.
  const double threshold = whitens ? 0.5 / (a != 0 ? stripes.height : width) : tiler.empty() ? 0.95 : 0.7;
  EXPECT_THAT(stripes.find(random_, tiler, whitens ? "weighting=phase" : "",
                           text("max-peaks=", one_of(random_, {1, 4}), " threshold=", threshold)),
              Pointwise(FloatNear(1e-3), stripes.nearest()));
}

TEST_P(Ridges, AreInterpolatedAcrossAndNotAlong) {
  for (const Stripes stripes : {Stripes{60, 60, 1, 0, 20.5}, {60, 60, 0, 1, -7.5}, {60, 60, 1, 1, 20.5}}) {
    EXPECT_THAT(stripes.find(random_, "remove-mean=true", "", "max-peaks=4 threshold=0.6"),
                Pointwise(FloatNear(1e-3), stripes.nearest()));
  }
  EXPECT_EQ((Stripes{60, 60, 1, 0, -20}.find(random_, "", "", "interpolation=none")), (Floats{-20, 0}));
}

// The crest of these passes through a pixel only now and then.
TEST_P(Ridges, OfOtherSlopesHaveTheirNearestSummitFirst) {
  const Stripes stripes{60, 60, 1, 2, 20};
  EXPECT_THAT(stripes.find(random_, "", ""), Pointwise(FloatNear(1e-3), stripes.nearest()));
}

TEST_P(Ridges, UnderAWindowDoNotMoveAlongThemselves) {
  for (const std::string window : {"hann", "sine", "kaiser"}) {
    for (const std::string weighting : {"weighting=none", "weighting=phase"}) {
      const Floats place = Stripes{320, 90, 1, 0, 20}.find(random_, "remove-mean=true window=" + window, weighting);
      ASSERT_EQ(place.size(), 2);
      EXPECT_NEAR(place[0], 20, 0.25) << window << ' ' << weighting;
      EXPECT_NEAR(place[1], 0, 0.01) << window << ' ' << weighting;
    }
  }
}

}  // namespace
}  // namespace spectral::test
