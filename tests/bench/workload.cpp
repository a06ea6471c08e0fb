#include "bench/workload.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <numeric>
#include <regex>

#include "support/checks.h"
#include "support/pictures.h"

namespace spectral::bench {
namespace {

constexpr std::pair<const char*, const char*> kStandard[] = {
    {"padded", "frames:400:50:2048:26617"},  {"music", "frames:2048:512:2048:51676"},
    {"speech", "frames:400:160:400:360000"}, {"tile8", "tiles:8:4:3840:2160"},
    {"tile32", "tiles:32:16:3840:2160"},     {"tile64", "tiles:64:32:3840:2160"},
    {"whole512", "tiles:512:512:512:65536"}};

void insist(const ::testing::AssertionResult& result, const std::string& what) {
  if (!result) throw std::runtime_error(what + " is wrong: " + result.message());
}

}  // namespace

std::vector<std::string> Workload::standard_names() {
  std::vector<std::string> names;
  for (const auto& [name, geometry] : kStandard) names.emplace_back(name);
  return names;
}

Workload::Workload(const std::string& name) : name(name) {
  std::string geometry = name;
  for (const auto& [known, meaning] : kStandard) geometry = name == known ? meaning : geometry;
  std::smatch parts;
  const std::regex form(R"((frames|iq|tiles|pictures):([1-9]\d*):([1-9]\d*):([1-9]\d*)(?::([1-9]\d*))?)");
  if (!std::regex_match(geometry, parts, form) || parts[5].matched == (parts[1] == "pictures")) {
    throw std::invalid_argument("unknown workload " + name);
  }
  const auto number = [&](int index) { return std::stoi(parts[index]); };
  if (parts[1] == "pictures") {
    make_tiles(number(2), number(3), number(3), number(2), number(3) * number(4));
  } else if (parts[1] == "tiles") {
    make_tiles(number(2), number(2), number(3), number(4), number(5));
  } else {
    make_frames(parts[1] == "iq", number(2), number(3), number(4), number(5));
  }
}

void Workload::make_frames(bool iq, int size, int hop, int fft_size, int count) {
  const int parts = iq ? 2 : 1;
  source = Frames{.signal = {.channels = parts},
                  .frame_size = size,
                  .hop_size = hop,
                  .fft_size = fft_size,
                  .center = false,
                  .iq = iq};
  layout_of({source, {}});
  cut = {.width = parts * size,
         .fft_width = parts * fft_size,
         .step = parts * hop,
         .columns = count,
         .rows = count,
         .iq = iq};
  input.resize(4 * (cut.start(count - 1) + cut.width));
  std::minstd_rand random(1);
  for (std::size_t at = 0; at < input.size(); at += 4) {
    // Exact in 16 bits.
    const float sample = static_cast<float>(random() >> 15) * 0x1p-15F - 1;
    std::memcpy(&input[at], &sample, 4);
  }
  make_reference({WindowKind::hann});
}

void Workload::make_tiles(int tile_width, int tile_height, int step, int width, int height) {
  Tiles tiles;
  tiles.picture = test::gray(width, height);
  tiles.tile_width = tile_width;
  tiles.tile_height = tile_height;
  tiles.step_x = tiles.step_y = step;
  source = tiles;
  const Grid grid = layout_of({source, {}}).grids[0];
  cut = {tile_width, tile_height, tile_width, step, grid.columns, grid.columns * grid.rows, width, true};
  input.resize(std::size_t{1} * width * height);
  std::ranges::generate(input, std::mt19937(1));
  make_reference({WindowKind::rectangular});
}

void Workload::make_reference(const Window& kind) {
  const int parts = cut.iq ? 2 : 1;
  const std::vector<double> weights = test::reference_window(kind, cut.width / parts);
  const double scale = cut.bytes ? 1 / 255.0 : 1;
  for (const double weight : weights) window.insert(window.end(), parts, static_cast<float>(weight * scale));
  const auto element = [&](std::int64_t at) {
    if (cut.bytes) return static_cast<float>(input[at]);
    float sample = 0;
    std::memcpy(&sample, &input[4 * at], 4);
    return sample;
  };
  test::Table table{.width = cut.fft_width / parts,
                    .height = cut.height,
                    .iq = cut.iq,
                    .dimensions = cut.bytes ? 2 : 1,
                    .window_sum = std::reduce(weights.begin(), weights.end()) * cut.height,
                    .center_x = cut.width / parts / 2,
                    .center_y = cut.height / 2};
  const int count = std::min(cut.rows, std::clamp((1 << 18) / cut.floats(), 2, 101));
  for (std::int64_t index = 0; index < count; ++index) {
    const std::int64_t start = cut.start(checked_.emplace_back(index * (cut.rows - 1) / std::max(1, count - 1)));
    test::Row& row = table.rows.emplace_back(table.width * table.height);
    for (std::int64_t y = 0; y < cut.height; ++y) {
      for (int x = 0; x < cut.width; x += parts) {
        const std::int64_t at = start + y * cut.stride + x;
        row[y * table.width + x / parts] =
            test::Value(element(at), cut.iq ? element(at + 1) : 0) * weights[x / parts] * scale;
      }
    }
  }
  static std::mutex planner;  // FFTW has only one.
  const std::scoped_lock lock(planner);
  spectra_ = test::reference_dft(table);
}

Input Workload::view(const void* data) const {
  if (cut.bytes) return PictureView{{ComponentView{data, cut.stride}}};
  return SignalView{.data = data, .length = std::ssize(input) / (cut.iq ? 8 : 4), .frames = cut.rows};
}

std::vector<float> Workload::checked_rows(const RowReader& read, int floats) const {
  std::vector<float> rows(checked_.size() * floats);
  for (std::size_t index = 0; index < checked_.size(); ++index)
    read(checked_[index], std::span(rows).subspan(index * floats, floats));
  return rows;
}

void Workload::check_spectra(const std::string& who, const RowReader& read, bool shifted) const {
  const auto read_shifted = [&](std::int64_t row, std::span<float> floats) {
    read(row, floats);
    if (cut.iq && !shifted)
      std::rotate(floats.begin(), floats.end() - cut.bins() / 2 * std::ptrdiff_t{2}, floats.end());
  };
  insist(test::matches_bins(checked_rows(read_shifted, 2 * cut.bins()), spectra_), name + " by " + who);
}

void Workload::check_decibels(const RowReader& read) const {
  insist(test::matches_bins(checked_rows(read, cut.bins()), spectra_, {.output = Output::db}), name + " to dB");
}

void Workload::check_peaks(const RowReader& read, const Peaks& peaks) const {
  insist(test::matches_peaks(checked_rows(read, 4 * peaks.max_peaks), spectra_, {}, peaks), name + " to peaks");
}

void Workload::check_strongest_bins(const RowReader& read) const {
  const std::vector<float> bins = checked_rows(read, 1);
  const int columns = cut.bins() / cut.height;
  for (std::size_t index = 0; index < bins.size(); ++index) {
    const test::Row& row = spectra_.rows[index];
    const auto bin = static_cast<int>(bins[index]);
    const double highest = std::norm(std::ranges::max(row, {}, [](test::Value value) { return std::norm(value); }));
    insist(::testing::AssertionResult(std::norm(row.at(bin / columns * spectra_.width + bin % columns)) >
                                      0.9999 * highest),
           name + " to the strongest bin");
  }
}

}  // namespace spectral::bench
