#include "support/reference.h"

#include <fftw3.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace spectral::test {
namespace {

using std::numbers::pi;

double symmetric_window(const Window& window, int n, int last) {
  static const std::map<WindowKind, std::vector<double>> cosines{
      {WindowKind::rectangular, {1}},
      {WindowKind::hann, {0.5, 0.5}},
      {WindowKind::hamming, {0.54, 0.46}},
      {WindowKind::blackman, {0.42, 0.5, 0.08}},
      {WindowKind::blackman_harris, {0.35875, 0.48829, 0.14128, 0.01168}},
      {WindowKind::flattop, {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}}};
  const double from_middle = 2.0 * n / last - 1;
  if (window.kind == WindowKind::sine) return std::sin(pi * (n + 0.5) / last);
  if (window.kind == WindowKind::kaiser) {
    const double beta = window.parameter < 0 ? 8.6 : window.parameter;
    return std::cyl_bessel_i(0, beta * std::sqrt(1 - from_middle * from_middle)) / std::cyl_bessel_i(0, beta);
  }
  if (window.kind == WindowKind::tukey) {
    const double alpha = window.parameter < 0 ? 0.5 : window.parameter;
    const double into_taper = std::abs(from_middle) - (1 - alpha);
    return into_taper <= 0 ? 1 : 0.5 + 0.5 * std::cos(pi * into_taper / alpha);
  }
  double sum = 0;
  const std::vector<double>& terms = cosines.at(window.kind);
  for (std::size_t k = 0; k < terms.size(); ++k) sum += terms[k] * std::cos(pi * static_cast<double>(k) * from_middle);
  return sum;
}

// The signals that become rows.
std::vector<Row> selected(const Frames& frames, const Channels& signal) {
  std::vector<Row> all(signal.size() / (frames.iq ? 2 : 1));
  for (std::size_t channel = 0; channel < all.size(); ++channel) {
    for (std::size_t n = 0; n < signal[0].size(); ++n) {
      all[channel].push_back(frames.iq ? Value(signal[2 * channel][n], signal[2 * channel + 1][n])
                                       : signal[channel][n]);
    }
  }
  if (frames.mix) {
    Row mean(signal[0].size());
    for (const Row& row : all) {
      for (std::size_t n = 0; n < row.size(); ++n) mean[n] += row[n] / static_cast<double>(all.size());
    }
    return {mean};
  }
  std::vector<Row> listed;
  for (const int channel : frames.channels) listed.push_back(all[channel]);
  return listed.empty() ? all : listed;
}

// The components that become rows.
std::vector<Image> selected(const Tiles& tiles, const std::vector<Image>& picture) {
  std::vector<Image> listed;
  for (const int component : tiles.components) listed.push_back(picture[component]);
  if (!listed.empty()) return listed;
  Image luma = picture[0];
  for (std::size_t at = 0; tiles.picture.rgb && at < luma.pixels.size(); ++at) {
    luma.pixels[at] = 0.2126 * picture[0].pixels[at] + 0.7152 * picture[1].pixels[at] + 0.0722 * picture[2].pixels[at];
  }
  return {luma};
}

int step_for(int size, double overlap, int step) {
  return step > 0 ? step : std::max(1, static_cast<int>(size * (1 - overlap) + 0.500001));
}

int padded(int size, int fft_size) {
  fft_size = fft_size == 0 ? size : std::abs(fft_size);
  while (fft_size < size) fft_size *= 2;
  return fft_size;
}

std::vector<int> tile_starts(Edges edges, int size, int step, int length) {
  std::vector<int> starts;
  const bool whole = edges == Edges::drop;
  for (int start = whole ? 0 : step - size; start + (whole ? size : 1) <= length; start += step)
    starts.push_back(start);
  return starts;
}

double pixel_at(const Image& image, Edges edges, int x, int y) {
  if (edges == Edges::zero && (x < 0 || y < 0 || x >= image.width || y >= image.height)) return 0;
  return image.pixels[mirrored(y, image.height) * image.width + mirrored(x, image.width)];
}

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

Value in_unit(Value bin, const Fft& fft) {
  switch (fft.output) {
    case Output::magnitude: return std::abs(bin);
    case Output::power: return std::norm(bin);
    case Output::db: return std::max(fft.min_db, 10 * std::log10(std::norm(bin)));
    case Output::phase: return std::arg(bin);
    default: return bin;
  }
}

}  // namespace

std::vector<double> reference_window(const Window& window, int size) {
  std::vector<double> values(size, 1);
  for (int n = 0; n < size && size > 1; ++n) values[n] = symmetric_window(window, n, size);
  if (!window.symmetric || window.kind == WindowKind::sine || size == 1) return values;
  for (int n = 0; n < size; ++n) values[n] = symmetric_window(window, n, size - 1);
  return values;
}

std::int64_t mirrored(std::int64_t index, std::int64_t length) {
  while (length > 1 && (index < 0 || index >= length)) index = index < 0 ? -index : 2 * (length - 1) - index;
  return length > 1 ? index : 0;
}

Table reference_frames(const Frames& frames, const Channels& signal) {
  const int size = frames.frame_size;
  const std::int64_t hop = step_for(size, frames.overlap, frames.hop_size);
  const int fft_size = padded(size, frames.fft_size);
  const int span = frames.window_align == WindowAlign::center ? fft_size : size;
  const int offset = (span - size) / 2;
  const std::int64_t p = frames.center ? span / 2 : 0;
  const auto length = static_cast<std::int64_t>(signal[0].size());
  const std::vector<double> window = reference_window(frames.window, size);
  Table table{.width = fft_size,
              .iq = frames.iq,
              .rate = static_cast<double>(frames.signal.rate),
              .center_frequency = frames.center_frequency,
              .window_sum = std::reduce(window.begin(), window.end()),
              .window_squares = sum_of_squares(window),
              .center_x = offset + size / 2};
  const std::vector<Row> sources = selected(frames, signal);
  const auto exists = [&](std::int64_t start) {
    return frames.tail == Tail::pad ? start < length : start + span <= length + p;
  };
  for (std::int64_t start = -p; length > 0 && exists(start); start += hop) {
    for (const Row& source : sources) {
      Row row(fft_size);
      for (int n = offset; n < offset + size; ++n) {
        const std::int64_t at = start + n;
        if ((at >= 0 && at < length) || (frames.pad_mode == PadMode::reflect && at < length + p))
          row[n] = source[mirrored(at, length)];
      }
      const Value mean = frames.remove_mean ? std::reduce(row.begin(), row.end()) / static_cast<double>(size) : 0;
      for (int n = size - 1; n >= 0; --n)
        row[offset + n] =
            (row[offset + n] - mean - frames.pre_emphasis * (row[offset + std::max(n - 1, 0)] - mean)) * window[n];
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

Table reference_tiles(const Tiles& tiles, const std::vector<Image>& picture) {
  const std::vector<Image> images = selected(tiles, picture);
  const int width = tiles.tile_width > 0 ? tiles.tile_width : images[0].width;
  const int height = tiles.tile_height > 0 ? tiles.tile_height : tiles.tile_width > 0 ? width : images[0].height;
  const std::vector<double> along_x = reference_window(tiles.window, width);
  const std::vector<double> along_y = reference_window(tiles.window, height);
  Table table{.width = padded(width, tiles.fft_width),
              .height = padded(height, tiles.fft_height),
              .dimensions = 2,
              .window_sum = std::reduce(along_x.begin(), along_x.end()) * std::reduce(along_y.begin(), along_y.end()),
              .window_squares = sum_of_squares(along_x) * sum_of_squares(along_y),
              .center_x = width / 2,
              .center_y = height / 2};
  const auto add_tile = [&](const Image& image, int left, int top) {
    const auto pixel = [&](int at) { return pixel_at(image, tiles.edges, left + at % width, top + at / width); };
    double total = 0;
    for (int at = 0; tiles.remove_mean && at < width * height; ++at) total += pixel(at);
    Row& row = table.rows.emplace_back(table.width * table.height);
    for (int at = 0; at < width * height; ++at) {
      row[at / width * table.width + at % width] =
          (pixel(at) - total / (width * height)) * along_x[at % width] * along_y[at / width];
    }
  };
  const auto is_like_first = [&](const Image& image) {
    return image.width == images[0].width && image.height == images[0].height;
  };
  const std::size_t together = std::ranges::all_of(images, is_like_first) ? images.size() : 1;
  for (std::size_t first = 0; first < images.size(); first += together) {
    for (const int top :
         tile_starts(tiles.edges, height, step_for(height, tiles.overlap, tiles.step_y), images[first].height)) {
      for (const int left :
           tile_starts(tiles.edges, width, step_for(width, tiles.overlap, tiles.step_x), images[first].width)) {
        for (const Image& image : std::span(images).subspan(first, together)) add_tile(image, left, top);
      }
    }
  }
  return table;
}

Table reference_dft(const Table& frames) {
  Table spectra = frames;
  Row work(std::size_t{1} * frames.width * frames.height);
  auto* data = reinterpret_cast<fftw_complex*>(work.data());
  fftw_plan plan = fftw_plan_dft_2d(frames.height, frames.width, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
  for (Row& row : spectra.rows) {
    std::ranges::copy(row, work.begin());
    fftw_execute(plan);
    row = work;
  }
  fftw_destroy_plan(plan);
  return spectra;
}

std::vector<Row> reference_bins(const Table& spectra, const Fft& fft) {
  const int width = spectra.width;
  const auto scale = [&](int x, int y) {
    const double sides = spectra.iq || (2 * x % width == 0 && 2 * y % spectra.height == 0) ? 1 : 2;
    if (fft.scaling == Scaling::ortho) return 1 / std::sqrt(1.0 * width * spectra.height);
    if (fft.scaling == Scaling::amplitude) return sides / spectra.window_sum;
    return fft.scaling == Scaling::density ? std::sqrt(sides / (spectra.rate * spectra.window_squares)) : 1;
  };
  std::vector<Row> rows;
  for (const Row& spectrum : spectra.rows) {
    Row& row = rows.emplace_back();
    for (int y = 0; y < spectra.height; ++y) {
      for (int x = spectra.iq ? -(width / 2) : 0; x <= (spectra.iq ? width - 1 : width) / 2; ++x) {
        const double frequency = spectra.center_frequency + x * spectra.rate / width;
        if (frequency < fft.min_frequency || frequency > fft.max_frequency) continue;
        row.push_back(in_unit(spectrum[y * width + (x + width) % width] * scale(x, y), fft));
      }
    }
  }
  return rows;
}

std::vector<double> flatten(const std::vector<Row>& rows, bool is_complex) {
  std::vector<double> floats;
  for (const Row& row : rows) {
    for (const Value value : row) {
      floats.push_back(value.real());
      if (is_complex) floats.push_back(value.imag());
    }
  }
  return floats;
}

double relative_error(std::span<const float> actual, std::span<const double> expected) {
  if (actual.size() != expected.size()) return INFINITY;
  double error = 0;
  double norm = 0;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    error += std::pow(actual[at] - expected[at], 2);
    norm += std::pow(expected[at], 2);
  }
  if (std::isnan(error)) return INFINITY;
  return error == 0 ? 0 : std::sqrt(error / norm);
}

}  // namespace spectral::test
