// cudaaverage, cudacorrelate and cudaspectrum.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "elements/audio.h"
#include "elements/video.h"
#include "support/pictures.h"

namespace spectral::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

SPECTRAL_ELEMENT_SUITE(Answers, 1);
SPECTRAL_ELEMENT_SUITE(RandomAnswers, 24);

TEST_P(RandomAnswers, AveragesFollowTheirFormulasAndSkipBadRows) {
  Frames frames = random_frames(random_, one_of(random_, {22, 45, 64, 400, 4096}));
  frames.signal = {SampleFormat::f32, frames.signal.channels, 48000};
  const Fft fft{.output = any_up_to(random_, Output::power), .scaling = any_up_to(random_, Scaling::density)};
  const int mode = between(random_, 0, 2);
  const std::size_t each = one_of(random_, {0, 7});
  Channels signal = noise(random_, frames.signal.channels, 20 * frames.fft_size);
  signal.back()[signal[0].size() / 2] = NAN;
  Chain chain(
      text(launch(frames), " ! ", launch(fft), one_in(random_, 3) ? " ! gdppay ! gdpdepay" : "",
           " ! cudaaverage alpha=0.25 frames=", each, " mode=", std::array{"mean", "max", "exponential"}.at(mode)),
      caps_of(frames.signal));
  chain.push_all(encode(frames, signal), between(random_, 10, 1000) * frames.fft_size);
  const std::vector<Row> powers = reference_bins(reference_dft(reference_frames(frames, signal)),
                                                 {.output = Output::power, .scaling = fft.scaling});
  const std::size_t channels = layout_of({frames, {}}).rows_per_frame();
  std::vector<Row> state(channels, Row(powers[0].size()));
  std::vector<double> counts(channels);
  std::vector<double> expected;
  for (std::size_t row = 0; row < powers.size(); ++row) {
    double& count = counts[row % channels];
    for (std::size_t at = 0; std::isfinite(powers[row][0].real()) && at < powers[row].size(); ++at) {
      Value& value = state[row % channels][at];
      count += at == 0 ? 1 : 0;
      value = count == 1  ? powers[row][at]
              : mode == 1 ? std::max(value.real(), powers[row][at].real())
                          : value + (powers[row][at] - value) / (mode == 0 ? count : 4);
    }
    if (row + 1 < powers.size() && (each == 0 || (row + 1) % (each * channels) != 0)) continue;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (const Value value : state[channel])
        expected.push_back(counts[channel] == 0              ? 0
                           : fft.output == Output::magnitude ? std::sqrt(value.real())
                                                             : value.real());
      if (mode != 2) counts[channel] = 0;
    }
  }
  Floats actual = chain.finish_floats();
  for (std::size_t at = 0; at < std::min(actual.size(), expected.size()); ++at)
    actual[at] = expected[at] == 0 && std::isnan(actual[at]) ? 0 : actual[at];
  EXPECT_LE(relative_error(actual, expected), kFftTolerance);
}

TEST_P(Answers, AMillionFramesAverageWithoutDrift) {
  Chain chain("cudaframer frame-size=4 hop-size=1 window=rectangular center=false ! cudafft output=db ! cudaaverage",
              caps_of(kMono));
  chain.push_all(samples(std::vector(1'000'003, 0.1)), 300000);
  EXPECT_THAT(chain.finish_floats(), Pointwise(FloatNear(1e-4), Floats{20 * std::log10(0.4F), -200, -200}));
  EXPECT_THAT(chain.plans(), ElementsAre(fused("cudaframer!cudafft!cudaaverage")));
}

TEST_P(Answers, AnAverageLeavesEachInterval) {
  Chain chain("cudaframer frame-size=10 overlap=0 center=false ! cudafft ! cudaaverage interval=100000000",
              caps_of(kMono));
  chain.push_all(ramp(0, 250));
  EXPECT_EQ(chain.take().at(1)->pts, 105 * GST_MSECOND);
  EXPECT_EQ(chain.finish().at(0)->duration, 50 * GST_MSECOND);
}

// By the definition: the inverse is the conjugate of the transform of the conjugate.
Row correlation(const Table& spectra, const Row& own, const Row& reference, bool whitens) {
  Table cross{.width = spectra.width, .height = spectra.height, .rows = {own}};
  double energies[2] = {0, 0};
  for (std::size_t at = 0; at < own.size(); ++at)
    energies[0] += std::norm(own[at]), energies[1] += std::norm(reference[at]);
  for (std::size_t at = 0; Value & bin : cross.rows[0]) {
    bin = std::conj(bin) * reference[at++];
    bin /= whitens ? std::abs(bin) * static_cast<double>(own.size()) : std::sqrt(energies[0] * energies[1]);
  }
  Row shifted(own.size());
  const Table lags = reference_dft(cross);
  for (int at = 0; const Value value : lags.rows[0]) {
    shifted[(at / cross.width + cross.height / 2) % cross.height * cross.width + (at + cross.width / 2) % cross.width] =
        std::conj(value);
    ++at;
  }
  return shifted;
}

TEST_P(RandomAnswers, CorrelationsFollowTheirDefinition) {
  const int kind = between(random_, 0, 3);
  const bool whitens = one_in(random_, 2);
  const bool is_video = one_in(random_, 2);
  const int size = is_video ? one_of(random_, {8, 15, 32, 34}) : one_of(random_, {22, 45, 400, 2048});
  const Frames frames{.signal = {.channels = 6},
                      .frame_size = size - 2,
                      .overlap = 0,
                      .fft_size = size,
                      .center = false,
                      .iq = !is_video && one_in(random_, 3)};
  const Tiles tiles{
      .picture = {.rgb = true}, .tile_width = size, .window = {WindowKind::sine}, .components = {0, 1, 2}};
  Chain chain(text(is_video ? launch(tiles) : launch(frames), " ! ",
                   launch(Fft{.scaling = any_up_to(random_, Scaling::density)}),
                   " ! cudacorrelate reference=", std::array{"previous", "pair", "first", "channel"}.at(kind),
                   " weighting=", whitens ? "phase" : "none"),
              is_video ? Video(random_, "RGB", 2 * size, size).caps() : caps_of(frames.signal));
  Channels signal = noise(random_, 6, 7 * frames.frame_size);
  if (!is_video) chain.push_all(encode(frames, signal), between(random_, 8, 100) * size);
  Table spectra = reference_dft(reference_frames(frames, signal));
  for (int picture = 0; is_video && picture < 7; ++picture) {
    const Video video(random_, "RGB", 2 * size, size);
    chain.push(video.buffer(picture * GST_SECOND));
    const Table next = reference_dft(reference_tiles(tiles, video.images()));
    if (picture == 0) (spectra = next).rows.clear();
    std::ranges::copy(next.rows, std::back_inserter(spectra.rows));
  }
  const std::size_t each = spectra.rows.size() / 7;
  const std::size_t together = is_video ? 3 : each;
  std::vector<Row> expected;
  for (std::size_t row = 0; row < spectra.rows.size(); ++row) {
    if (std::array{row < each, row / each % 2 == 0, false, row % together == 0}.at(kind)) continue;
    const std::size_t reference = std::array{row - each, row - each, row % each, row - row % together}.at(kind);
    expected.push_back(correlation(spectra, spectra.rows[row], spectra.rows[reference], whitens));
  }
  // Whitening gives the weakest bin, with its larger relative error, the weight of the strongest.
  EXPECT_LE(relative_error(chain.finish_floats(), flatten(expected, frames.iq)), whitens ? 1e-4 : kFftTolerance);
}

// The peaks of a surface by brute force, strongest first.
std::vector<std::array<float, 3>> summits(const float* surface, int width, int height, float max_lag) {
  std::vector<std::array<float, 3>> all;
  const auto at = [&](int x, int y) { return surface[(y + height) % height * width + (x + width) % width]; };
  for (int position = 0; position < width * height; ++position) {
    const int x = position % width;
    const int y = position / width;
    bool is_peak = true;
    for (int around = 0; around < 9; ++around) is_peak &= at(x, y) >= at(x + around % 3 - 1, y + around / 3 - 1);
    std::array peak{static_cast<float>(x - (width >> 1)), static_cast<float>(y - (height >> 1)), at(x, y)};
    for (int axis = 0; axis < (height > 1 ? 2 : 1); ++axis) {
      const float before = at(x - 1 + axis, y - axis);
      const float after = at(x + 1 - axis, y + axis);
      const float offset = 0.5F * (before - after) / (before - 2 * at(x, y) + after);
      peak.at(axis) += offset;
      peak[2] -= 0.25F * (before - after) * offset;
    }
    if (is_peak && std::hypot(peak[0], peak[1]) <= max_lag) all.push_back(peak);
  }
  std::ranges::sort(all, std::greater(), [](const auto& peak) { return peak[2]; });
  return all;
}

TEST_P(RandomAnswers, PeaksOfCorrelationsAreTheStrongest) {
  const bool is_video = one_in(random_, 2);
  const int width = is_video ? one_of(random_, {8, 15, 32, 34}) : one_of(random_, {22, 45, 400, 4096});
  const int height = is_video ? width : 1;
  const std::size_t count = one_of(random_, {1, 1, 4});
  const float max_lag = one_of(random_, {1e6F, 3.3F});
  const Video video(random_, "RGB", 5 * width, height);
  const Bytes input = is_video ? to_bytes(video.buffer().get()) : samples(noise(random_, 1, 12 * width)[0]);
  const auto run = [&](const std::string& rest) {
    Chain chain(text(is_video ? "cudatile2d components=all tile-width=" : "cudaframer center=false frame-size=", width,
                     " remove-mean=true ! cudafft ! cudacorrelate reference=channel", rest),
                is_video ? video.caps() : caps_of({.channels = 3}));
    chain.push_all(input);
    return chain.finish_floats();
  };
  const Floats surfaces = run("");
  const Floats slots = run(
      text(one_in(random_, 3) ? " ! gdppay ! gdpdepay" : "", " ! cudapeak max-peaks=", count, " max-lag=", max_lag));
  ASSERT_EQ(slots.size(), surfaces.size() / width / height * count * 4);
  for (std::size_t slot = 0; slot < slots.size() / 4; ++slot) {
    const auto expected = summits(&surfaces[slot / count * width * height], width, height, max_lag);
    if (slot % count < expected.size()) {
      EXPECT_THAT(Floats(&slots[4 * slot], &slots[4 * slot + 3]), Pointwise(FloatNear(1e-3), expected[slot % count]));
    } else {
      EXPECT_TRUE(std::isnan(slots[4 * slot + 2]));
    }
  }
}

// Of two 16-bit pictures of one tile.
Floats correlate(int side, const std::function<double(double x, double y)>& picture, double dx, double dy,
                 const std::string& rest) {
  Chain chain("cudatile2d tile-width=0 ! cudafft ! cudacorrelate " + rest,
              text("video/x-raw, format=GRAY16_LE, framerate=1/1, width=", side, ", height=", side));
  const int stride = side + side % 2;
  for (const double moved : {0, 1}) {
    std::vector<std::uint16_t> pixels;
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < stride; ++x) pixels.push_back(std::lround(65535 * picture(x - moved * dx, y - moved * dy)));
    }
    chain.push(to_buffer({reinterpret_cast<const std::uint8_t*>(pixels.data()), 2 * pixels.size()}));
  }
  return chain.finish_floats();
}

TEST_P(Answers, ShiftsAreFound) {
  const auto blob = [](double center) {
    return [=](double x, double y) { return std::exp(-(std::pow(x - center, 2) + std::pow(y - center, 2)) / 32); };
  };
  for (const std::string weighting : {"weighting=none", "weighting=phase"}) {
    const auto shift = [&](int side, double dx, double dy) {
      Floats slot = correlate(side, blob(side / 2.0), dx, dy, weighting + " ! cudapeak");
      slot.resize(2);
      return slot;
    };
    EXPECT_THAT(shift(15, 0, 0), Each(FloatNear(0, 1e-4))) << weighting;
    EXPECT_THAT(shift(64, -3, 2), Pointwise(FloatNear(0.01), Floats{-3, 2})) << weighting;
    EXPECT_THAT(shift(64, 0.5, 0)[0], FloatNear(0.5, 0.5)) << weighting;
    for (const double flat : {0, 1})
      EXPECT_THAT(correlate(
                      15, [=](double, double) { return flat; }, 0, 0, weighting),
                  Each(FloatNear(0, 1.0001)));
  }
}

TEST_P(Answers, MelOfSilenceIsTheFloorAndOfAConstantIsSteady) {
  const auto run = [](double value) {
    Chain chain("cudaframer frame-size=400 hop-size=160 pad-mode=reflect ! cudafft ! cudamel output=log10",
                caps_of({.rate = 16000}));
    chain.push_all(samples(std::vector(1600, value)));
    const Floats bands = chain.finish_floats();
    EXPECT_THAT(chain.plans(), ElementsAre(fused("cudaframer!cudafft!cudamel")));
    return bands;
  };
  EXPECT_THAT(run(0), Pointwise(FloatNear(1e-5), Floats(880, -10)));
  const Floats steady = run(0.5);
  EXPECT_TRUE(std::equal(steady.begin() + 80, steady.end(), steady.begin()));
}

TEST_P(Answers, ALinkThatMakesNoSenseSaysWhatToChange) {
  const auto error = [](const std::string& elements) {
    Chain chain(elements, elements.starts_with("cudatile2d")
                              ? "video/x-raw, format=GRAY8, width=32, height=32, framerate=1/1"
                              : caps_of(kMono));
    chain.push_all(Bytes(16384));
    return chain.error();
  };
  EXPECT_THAT(error("cudatile2d ! cudafft ! cudamel"), HasSubstr("put cudamel after cudaframer"));
  EXPECT_THAT(error("cudaframer ! cudafft ! cudamel max-frequency=-inf"), HasSubstr("leaves no room"));
  EXPECT_THAT(error("cudaframer ! cudafft output=db ! cudacorrelate"), HasSubstr("set output=complex"));
  EXPECT_THAT(error("cudaframer ! cudafft ! cudamel ! cudaifft"), HasSubstr("set output=complex"));
  EXPECT_THAT(error("cudaframer ! cudafft ! cudamel ! cudapeak"), HasSubstr("put cudapeak before cudamel"));
  EXPECT_THAT(error("cudaframer ! cudafft ! cudacorrelate reference=channel"), HasSubstr("two or more channels"));
  EXPECT_THAT(error("cudaframer ! cudafft output=phase ! cudaaverage"), HasSubstr("set output to"));
  EXPECT_THAT(error("cudaframer ! cudafft ! cudapeak ! peakoverlay"), HasSubstr("use cudaspectrogram"));
  EXPECT_THAT(error("cudaframer ! cudafft ! cudacorrelate ! cudaspectrogram"), HasSubstr("use cudapeak"));
}

// The numbers in a list, or in an array of arrays.
void gather(const GValue* value, Floats& numbers) {
  if (G_VALUE_HOLDS_FLOAT(value)) return numbers.push_back(g_value_get_float(value));
  const bool is_list = GST_VALUE_HOLDS_LIST(value);
  for (guint index = 0; index < (is_list ? gst_value_list_get_size : gst_value_array_get_size)(value); ++index)
    gather((is_list ? gst_value_list_get_value : gst_value_array_get_value)(value, index), numbers);
}

Floats numbers_of(const GstStructure* message, const char* name) {
  Floats numbers;
  gather(gst_structure_get_value(message, name), numbers);
  return numbers;
}

TEST_P(RandomAnswers, CudaspectrumPostsWhatSpectrumDoes) {
  const Frames frames{
      .signal = {one_of(random_, {SampleFormat::s16, SampleFormat::s32, SampleFormat::f32, SampleFormat::f64}),
                 between(random_, 1, 2), 44100}};
  const std::string settings = text(
      " message-phase=true multi-channel=", one_in(random_, 2), " bands=", one_of(random_, {5, 128, 513}),
      " interval=", one_of(random_, {1'000'000, 33'333'333, 100'000'000}), " threshold=", one_of(random_, {-40, -60}));
  Channels signal = noise(random_, frames.signal.channels, 10000);
  const Bytes input = encode(frames, signal);
  Chain theirs("spectrum" + settings, caps_of(frames.signal));
  Chain ours("cudaspectrum" + settings, caps_of(frames.signal));
  for (std::size_t piece = 0; piece < 10; ++piece) {
    for (const Chain* chain : {&theirs, &ours})
      chain->push(to_buffer(std::span(input).subspan(piece * input.size() / 10, input.size() / 10),
                            GST_SECOND + piece * 1000 * GST_SECOND / 44100));
  }
  EXPECT_TRUE(ours.finish_bytes() == input);
  const auto expected = theirs.messages("spectrum");
  const auto actual = ours.messages("spectrum");
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t index = 0; index < actual.size(); ++index) {
    ASSERT_EQ(gst_structure_n_fields(actual[index]), gst_structure_n_fields(expected[index]));
    for (const char* name : {"endtime", "timestamp", "stream-time", "running-time", "duration"})
      ASSERT_EQ(time_field(actual[index], name), time_field(expected[index], name)) << name;
    for (const char* name : {"magnitude", "phase"})
      ASSERT_EQ(gst_structure_get_field_type(actual[index], name), gst_structure_get_field_type(expected[index], name));
    ASSERT_THAT(numbers_of(actual[index], "magnitude"),
                Pointwise(FloatNear(0.05), numbers_of(expected[index], "magnitude")));
    ASSERT_NEAR(numbers_of(actual[index], "phase")[1], numbers_of(expected[index], "phase")[1], 0.01);
  }
}

TEST_P(Answers, CudaspectrumKeepsTimeAndItsConventions) {
  Chain often("cudaspectrum bands=513 interval=1000000 message-magnitude=false", caps_of({.rate = 44100}));
  often.push(to_buffer(Bytes(std::size_t{4} * 441000), 0));
  EXPECT_NEAR(often.messages("spectrum").size(), 10000, 1);
  EXPECT_NEAR(time_field(often.messages("spectrum").at(9998), "timestamp"), 9998 * GST_MSECOND, 100 * GST_USECOND);
  Chain few("cudaspectrum bands=5 threshold=-120", caps_of({.rate = 48000}));
  few.push_all(samples(tone(0.25, 4800)));
  EXPECT_THAT(numbers_of(few.messages("spectrum").at(0), "magnitude"),
              Pointwise(FloatNear(1e-3), Floats{-120, -18.7551, -11.3991, -18.7551, -120}));
}

}  // namespace
}  // namespace spectral::test
