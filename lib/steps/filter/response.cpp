#include "steps/filter/response.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/geometry.h"

namespace spectral {
namespace {

using Spectrum = std::vector<std::complex<float>>;

const char* name_of(FilterMode mode) { return mode == FilterMode::fir ? "mode=fir" : "mode=deconvolve"; }

// That of the longest set.
int check_and_count_taps(const Filter& filter, const Layout& input) {
  require(!filter.taps.empty() && !filter.taps[0].empty(), name_of(filter.mode),
          " has no taps: set taps or taps-location");
  require(input.dimensions == 2 || filter.taps.size() == 1 || std::ssize(filter.taps) == input.rows_per_frame(),
          "the taps have ", filter.taps.size(), " channels and the input has ", input.rows_per_frame(),
          ": use taps of one channel, or of as many as the input");
  if (!filter.imaginary_taps.empty()) {
    require(input.iq,
            "the taps are complex and the input is real: save their real part, or set iq=true on cudaframer if the "
            "input is IQ");
    require(std::ranges::equal(filter.taps, filter.imaginary_taps, {}, std::ranges::size, std::ranges::size),
            "imaginary_taps has another shape than taps");
  }
  std::size_t longest = 0;
  for (const auto* parts : {&filter.taps, &filter.imaginary_taps}) {
    for (const std::vector<float>& taps : *parts) {
      require(std::ranges::all_of(taps, [](float tap) { return std::isfinite(tap); }), "a tap is not finite");
      longest = std::max(longest, taps.size());
    }
  }
  return static_cast<int>(std::min<std::size_t>(longest, 1 << 30));
}

// Filters that follow each other add their lengths.
int after(int earlier_taps, int taps) { return taps + std::max(0, earlier_taps - 1); }

Layout fir_layout(const Layout& input, int width, int height) {
  Layout layout = input;
  layout.taps = after(input.taps, width);
  const bool is_plain = input.window.kind == WindowKind::rectangular;
  if (input.dimensions == 1) {
    const int least = input.x.size + layout.taps - 1;
    require(is_plain && input.x.step == input.x.size && input.x.offset == 0 && input.x.fft_size >= least,
            "mode=fir with ", layout.taps,
            " taps needs cudaframer window=rectangular overlap=0 tail=pad window-align=start and fft-size=", least,
            " or more; it has frame-size=", input.x.size, " hop-size=", input.x.step, " fft-size=", input.x.fft_size);
    return layout;
  }
  layout.taps_y = after(input.taps_y, height);
  require(is_plain && layout.taps <= room_for_taps(input.x) && layout.taps_y <= room_for_taps(input.y),
          "mode=fir with a kernel of ", layout.taps, " x ", layout.taps_y,
          " needs cudatile2d window=rectangular edges=zero overlap=0 and fft-width=", input.x.size + layout.taps - 1,
          " fft-height=", input.y.size + layout.taps_y - 1, " or more, or else tiles that overlap by ", layout.taps - 1,
          " x ", layout.taps_y - 1, " pixels or more");
  return layout;
}

// The inverse of a kernel has no end, so on rectangular tiles it takes all the room that there is.
Layout deconvolved_layout(const Layout& input, int width, int height) {
  require(width <= input.x.fft_size && height <= input.y.fft_size, "mode=deconvolve with ", width,
          input.dimensions == 2 ? text(" x ", height) : "",
          " taps needs frames or tiles that are several times as large");
  Layout layout = input;
  const int room_x = room_for_taps(input.x);
  const int room_y = room_for_taps(input.y);
  if (input.dimensions == 1 || input.window.kind != WindowKind::rectangular || std::min(room_x, room_y) < 1 ||
      room_x * room_y == 1)
    return layout;
  const auto filled = [](int earlier_taps, int room) { return room - (room - after(earlier_taps, 1)) % 2; };
  layout.taps = filled(input.taps, room_x);
  layout.taps_y = filled(input.taps_y, room_y);
  return layout;
}

// Of one set of taps, or for tiles of them all. It has the bins that `input` keeps.
Spectrum spectrum_of(const Filter& filter, std::size_t set, const Layout& input) {
  const std::size_t parts = input.iq ? 2 : 1;
  std::vector<float> row(parts * input.x.fft_size * input.y.fft_size);
  for (std::size_t line = 0; line < (input.dimensions == 2 ? filter.taps.size() : 1); ++line) {
    for (std::size_t at = 0; at < filter.taps[set + line].size(); ++at) {
      row[line * input.x.fft_size + at * parts] = filter.taps[set + line][at];
      if (!filter.imaginary_taps.empty()) row[at * parts + 1] = filter.imaginary_taps[set][at];
    }
  }
  const Layout rows{.dimensions = input.dimensions,
                    .x = input.x,
                    .y = input.y,
                    .window = input.window,
                    .grids = {{.components = {0}}},
                    .iq = input.iq};
  Plan plan({Rows{rows}, {Fft{}}});
  Spectrum spectrum(plan.layout().row_bytes() / 8);
  plan.run(RowsView{row.data(), 1}, spectrum.data());
  const auto first = spectrum.begin() + input.first_bin;
  return {first, first + std::ptrdiff_t{input.bins} * input.y.fft_size};
}

// The kernel's strongest frequency comes back at its full level, so a blur's picture keeps its brightness.
void invert(Spectrum& spectrum, double regularization) {
  double strongest = 0;
  for (const std::complex<double> bin : spectrum) strongest = std::max(strongest, std::norm(bin));
  require(strongest > 0, "the taps are all zero, and nothing undoes that");
  for (std::complex<float>& bin : spectrum) {
    const std::complex<double> own = bin;
    bin = std::conj(own) * (1 + regularization) / (std::norm(own) + regularization * strongest);
  }
}

// Moves the tile by whole pixels.
void delay(Spectrum& spectrum, const Layout& input, int right, int down) {
  const auto turn = [](Int64 bin, int pixels, int size) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(bin * pixels % size) / size);
  };
  std::vector<std::complex<double>> across(input.bins);
  for (int x = 0; x < input.bins; ++x) across[x] = turn(x, right, input.x.fft_size);
  auto bin = spectrum.begin();
  for (int y = 0; y < input.y.fft_size; ++y) {
    for (const std::complex<double> along_y = turn(y, down, input.y.fft_size); const auto along_x : across)
      *bin++ *= along_x * along_y;
  }
}

// Linear between its values, and periodic.
double mask_at(const Table& mask, double x, double y) {
  const auto value = [&](double column, double row) {
    const auto wrapped = [](double index, std::size_t count) { return (static_cast<Int64>(index) + count) % count; };
    return mask.values[wrapped(row, mask.rows()) * mask.columns + wrapped(column, mask.columns)].real();
  };
  const double left = std::floor(x);
  const double top = std::floor(y);
  const auto in_row = [&](double row) { return std::lerp(value(left, row), value(left + 1, row), x - left); };
  return std::lerp(in_row(top), in_row(top + 1), y - top);
}

Spectrum gains_of(const Table& mask, const Layout& input) {
  Spectrum gains(std::size_t{1} * input.bins * input.y.fft_size);
  const auto columns = static_cast<double>(mask.columns);
  const auto rows = static_cast<double>(mask.rows());
  if (input.dimensions == 1) {
    for (int bin = 0; bin < input.bins; ++bin) {
      const double place = bin * (columns * rows - 1) / std::max(input.bins - 1, 1);
      gains[bin] = static_cast<float>(columns > 1 ? mask_at(mask, place, 0) : mask_at(mask, 0, place));
    }
    return gains;
  }
  if (columns == input.bins && rows == input.y.fft_size && mask.is_array) return mask.values;
  for (int y = 0, at = 0; y < input.y.fft_size; ++y) {
    const double down = (2 * y < input.y.fft_size ? y : y - input.y.fft_size) * rows / input.y.fft_size;
    for (int x = 0; x < input.bins; ++x) {
      const double right = x * columns / input.x.fft_size;
      const auto towards = [&](double sign) {
        return mask_at(mask, std::floor(columns / 2) + sign * right, std::floor(rows / 2) + sign * down);
      };
      gains[at++] = static_cast<float>((towards(1) + towards(-1)) / 2);
    }
  }
  return gains;
}

}  // namespace

Layout response_layout(const Filter& filter, const Layout& input) {
  if (filter.mode == FilterMode::mask) {
    require(filter.mask != nullptr, "mode=mask has no gains: set mask-location");
    require(input.dimensions == 2 || std::min(filter.mask->rows(), filter.mask->columns) == 1, "the mask has ",
            filter.mask->rows(), " x ", filter.mask->columns, " gains, and that of a signal is a vector");
    return input;
  }
  const int width = check_and_count_taps(filter, input);
  const int height = input.dimensions == 2 ? static_cast<int>(filter.taps.size()) : 1;
  return (filter.mode == FilterMode::fir ? fir_layout : deconvolved_layout)(input, width, height);
}

std::vector<float> responses_of(const Filter& filter, const Layout& input, const Layout& output) {
  std::vector<float> table;
  for (std::size_t set = 0; set == 0 || (input.dimensions == 1 && set < filter.taps.size()); ++set) {
    Spectrum response =
        filter.mode == FilterMode::mask ? gains_of(*filter.mask, input) : spectrum_of(filter, set, input);
    if (filter.mode == FilterMode::deconvolve) invert(response, filter.regularization);
    if (filter.mode == FilterMode::deconvolve && input.dimensions == 2) {
      // A kernel is centred, and an overlap-add takes the centre of the taps for the origin.
      const auto centre = [](int earlier_taps, int taps, int kernel) {
        return (std::max(taps, 1) - after(earlier_taps, 1)) / 2 + (kernel - 1) / 2;
      };
      delay(response, input, centre(input.taps, output.taps, check_and_count_taps(filter, input)),
            centre(input.taps_y, output.taps_y, static_cast<int>(filter.taps.size())));
    }
    for (const std::complex<float> bin : response) table.insert(table.end(), {bin.real(), bin.imag()});
  }
  return table;
}

}  // namespace spectral
