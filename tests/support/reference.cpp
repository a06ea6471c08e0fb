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
  return values;
}

std::int64_t mirrored(std::int64_t index, std::int64_t length) {
  while (length > 1 && (index < 0 || index >= length)) index = index < 0 ? -index : 2 * (length - 1) - index;
  return length > 1 ? index : 0;
}

Table reference_frames(const Frames& frames, const Channels& signal) {
  const int size = frames.frame_size;
  const std::int64_t hop =
      frames.hop_size > 0 ? frames.hop_size : std::max(1, static_cast<int>(size * (1 - frames.overlap) + 0.500001));
  int fft_size = frames.fft_size == 0 ? size : std::abs(frames.fft_size);
  while (fft_size < size) fft_size *= 2;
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
              .window_squares = std::inner_product(window.begin(), window.end(), window.begin(), 0.0),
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
      for (int n = 0; n < size; ++n) row[offset + n] = (row[offset + n] - mean) * window[n];
      table.rows.push_back(std::move(row));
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
