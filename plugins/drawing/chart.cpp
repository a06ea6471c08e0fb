#include "drawing/chart.h"

#include "core/geometry.h"

#include <algorithm>
#include <cmath>
#include <complex>

namespace spectral::gst {
namespace {

// From the middle of the first bin to that of the last; for bands, from edge to edge.
Scale frequency_axis(const Layout& bins, bool is_log) {
  if (bins.domain == Domain::bands || bins.domain == Domain::levels) return band_scale(frame_type(bins).axes.back());
  const double center = bins.center_frequency;
  if (bins.domain == Domain::mel) {
    const Scale corners{bins.min_frequency, bins.max_frequency, "", "", Scale::Warp::mel, bins.mel_scale};
    return {corners.value_at(0.5 / (bins.bins + 1)),
            corners.value_at(1 - 0.5 / (bins.bins + 1)),
            "Frequency",
            "Hz",
            Scale::Warp::mel,
            bins.mel_scale};
  }
  const double spacing = static_cast<double>(bins.rate) / bins.x.fft_size;
  const double first = center + spacing * (bins.first_bin - (bins.iq ? bins.x.fft_size / 2 : 0));
  const double last = first + spacing * std::max(bins.bins - 1, 1);
  require(!is_log || first >= 0,
          "frequency-scale=log has no place for the negative frequencies of IQ: set center-frequency, or use linear");
  return {is_log && first == 0 ? std::min(std::max(spacing, last / 1000), last / 2) : first, last, "Frequency", "Hz",
          is_log ? Scale::Warp::log : Scale::Warp::linear};
}

}  // namespace

Chart::Chart(const Layout& bins, const ChartStyle& style, int width, int height)
    : bins_(bins),
      style_(style),
      palette_(style.colormap),
      picture_{0, 0, width, height},
      plot_(picture_),
      range_(style.min_db, style.max_db) {
  require(bins.domain != Domain::correlation,
          "a spectrogram shows spectra, not correlations: use cudapeak ! peakoverlay or peakenc");
  require(has_powers(bins), "a spectrogram shows levels, and cepstra and cross spectra have none: use npyenc");
  require(bins.output != Output::phase,
          "a spectrogram shows no output=phase: set output to complex, magnitude, power or db on cudafft");
  const bool is_fs = bins.domain == Domain::spectrum && bins.dimensions == 1 &&
                     (bins.scaling == Scaling::none || bins.scaling == Scaling::amplitude);
  levels_ = {range_.low(), range_.high(), "Level",
             is_fs                                                      ? "dBFS"
             : bins.scaling == Scaling::density && bins.dimensions == 1 ? "dB/Hz"
                                                                        : "dB"};
  if (bins.dimensions == 1) frequencies_ = frequency_axis(bins, style.frequency_scale == FrequencyScale::log);
  int count = 0;
  for (const Grid& grid : bins.grids) count += static_cast<int>(grid.components.size());
  arrange(count);
}

void Chart::arrange(int count) {
  const int em = Canvas::em_for(picture_.width, picture_.height);
  if (style_.axes) plot_ = {6 * em, em, picture_.width - 13 * em, picture_.height - 9 * em / 2};
  const int gap = style_.axes && plot_.height >= 6 * em * count ? em : plot_.height >= 4 * count ? 1 : 0;
  int each = (plot_.height - gap * (count - 1)) / count;
  require(each >= 1 && plot_.width >= 1, "a picture of ", picture_.width, " x ", picture_.height, " has no room for ",
          count, " panels", style_.axes ? " and axes" : "", ": ask for a larger one in the caps",
          style_.axes ? ", or set axes=false" : "");
  if (style_.keep_aspect && bins_.dimensions == 2) {
    const Grid& grid = bins_.grids[0];
    const double aspect = 1.0 * grid.columns * bins_.x.step / grid.rows / bins_.y.step;
    const auto width = static_cast<int>(std::lround(std::clamp<double>(each * aspect, 1, plot_.width)));
    const auto height = static_cast<int>(std::lround(std::clamp<double>(width / aspect, 1, each)));
    plot_.x += (plot_.width - width) / 2;
    plot_.width = width;
    plot_.y += count * (each - height) / 2;
    each = height;
  }
  for (int index = 0; index < count; ++index)
    panels_.push_back({plot_.x, plot_.y + index * (each + gap), plot_.width, each});
  plot_.height = count * (each + gap) - gap;
}

MaxPool Chart::pool() const {
  const auto bin_at = [&](int pixel) {
    const double share = static_cast<double>(pixel) / pixels();
    if (bins_.domain != Domain::spectrum) return share * bins_.bins;
    const int below = bins_.iq ? bins_.x.fft_size / 2 : 0;
    return (frequencies_.value_at(share) - bins_.center_frequency) * bins_.x.fft_size / bins_.rate + below -
           bins_.first_bin + 0.5;
  };
  MaxPool pool;
  for (int pixel = 0; pixel < pixels(); ++pixel) {
    const int first = std::clamp(static_cast<int>(bin_at(pixel)), 0, bins_.bins - 1);
    const int end = pixel + 1 == pixels() ? bins_.bins : static_cast<int>(bin_at(pixel + 1));
    pool.ranges.push_back({first, std::clamp(end - first, 1, bins_.bins - first)});
  }
  return pool;
}

Strips Chart::make_strips() const {
  const std::size_t levels = panels_.size() * pixels();
  if (style_.view == View::whole)
    return {levels, std::size_t{4} * plot_.width, static_cast<double>(bins_.x.step) / bins_.rate, false};
  if (style_.view == View::bars) return {levels, 256, 1.0 / 120, true};
  return {levels, static_cast<std::size_t>(panels_[0].height) + 2, seconds() / panels_[0].height, true};
}

void Chart::fit_levels(std::span<const float> shown) {
  range_.fit(shown);
  levels_.low = range_.low();
  levels_.high = range_.high();
}

void Chart::draw(const Canvas& canvas, const Strips& strips, double before, double now) {
  const bool is_whole = style_.view == View::whole;
  const int height = panels_[0].height;
  const int lines = style_.view == View::bars ? 1 : is_whole ? plot_.width : height;
  const std::size_t levels = panels_.size() * pixels();
  // A waterfall moves by whole strips, so that it does not shimmer.
  const double each = is_whole ? (strips.end() - strips.start()) / lines : seconds() / lines;
  const double top = strips.start() + std::floor((now - strips.start()) / each) * each;
  std::vector<float> table(levels * lines);
  for (int line = 0; line < lines; ++line) {
    const double start = is_whole ? strips.start() + line * each : top - (line + 1) * each;
    strips.read(style_.view == View::bars ? before : start, style_.view == View::bars ? now : start + each,
                {&table[line * levels], levels});
  }
  fit_levels(table);
  canvas.fill(picture_, Canvas::kPaper);
  std::vector<std::string> names;
  for (const Box& panel : panels_) {
    const float* const own = &table[names.size() * pixels()];
    names.push_back(text("Channel ", bins_.grids[0].components[names.size()]));
    canvas.paint(panel, [&](int x, int y) {
      if (style_.view != View::bars)
        return palette_.at(share_of(is_whole ? own[x * levels + height - 1 - y] : own[y * levels + x]));
      const float share = 1 - (static_cast<float>(y) + 0.5F) / static_cast<float>(height);
      return share <= share_of(own[x]) ? palette_.at(share) : 0;
    });
  }
  if (is_whole) return annotate(canvas, {strips.start(), strips.end(), "Time", "s"}, frequencies_, names);
  annotate(canvas, frequencies_, style_.view == View::bars ? levels_ : Scale{-seconds(), 0, "Time", "s"}, names);
}

void Chart::add_mosaic(std::vector<float>& levels, const Grid& grid, const float* rows) const {
  const int width = bins_.x.fft_size;
  const int height = bins_.y.fft_size;
  // As if the window were rectangular: a grating of amplitude 1 then reads 0 dB.
  const float offset =
      bins_.scaling == Scaling::none ? 20 * std::log10(2.0F / static_cast<float>(bins_.x.size * bins_.y.size)) : 0;
  const auto power_at = [&](const float* row, int x, int y) {
    const int at = x < 0 ? (height - y) % height * bins_.bins - x : (y + height) % height * bins_.bins + x;
    if (bins_.output == Output::complex) return std::norm(reinterpret_cast<const std::complex<float>*>(row)[at]);
    return bins_.output == Output::magnitude ? row[at] * row[at] : row[at];
  };
  const Box& panel = panels_[0];
  for (std::int64_t y = 0; y < panel.height; ++y) {
    for (std::int64_t x = 0; x < panel.width; ++x) {
      const std::int64_t left = x * grid.columns * width / panel.width;
      const std::int64_t top = y * grid.rows * height / panel.height;
      float most = -HUGE_VALF;
      for (auto v = top; v < std::max(top + 1, (y + 1) * grid.rows * height / panel.height); ++v) {
        for (auto u = left; u < std::max(left + 1, (x + 1) * grid.columns * width / panel.width); ++u) {
          const float* const row =
              rows + (v / height * grid.columns + u / width) * grid.components.size() * (bins_.row_bytes() / 4);
          most = std::max(
              most, power_at(row, static_cast<int>(u % width) - width / 2, static_cast<int>(v % height) - height / 2));
        }
      }
      levels.push_back(offset + (bins_.output == Output::db ? most : 10 * std::log10(most)));
    }
  }
}

void Chart::draw_mosaic(const Canvas& canvas, const float* bins) {
  std::vector<float> levels;
  std::vector<std::string> names;
  for (const Grid& grid : bins_.grids) {
    for (std::size_t index = 0; index < grid.components.size(); ++index) {
      names.push_back(text("Component ", grid.components[index]));
      add_mosaic(levels, grid, bins + index * bins_.row_bytes() / 4);
    }
    bins += grid.row_count() * bins_.row_bytes() / 4;
  }
  fit_levels(levels);
  canvas.fill(picture_, Canvas::kPaper);
  for (const float* own = levels.data(); const Box& panel : panels_) {
    canvas.paint(panel, [&](int x, int y) { return palette_.at(share_of(own[y * panel.width + x])); });
    own += std::ptrdiff_t{panel.width} * panel.height;
  }
  const Grid& grid = bins_.grids[0];
  const auto edge = [](const Axis& axis, int tile) { return static_cast<double>(axis.center(tile)) - axis.step / 2.0; };
  if (grid.columns * grid.rows == 1)
    return annotate(canvas, {-0.5, 0.5, "fx", "cycles/pixel"}, {0.5, -0.5, "fy", "cycles/pixel"}, names);
  annotate(canvas, {edge(bins_.x, 0), edge(bins_.x, grid.columns), "x", "pixels"},
           {edge(bins_.y, grid.rows), edge(bins_.y, 0), "y", "pixels"}, names);
}

void Chart::annotate(const Canvas& canvas, const Scale& across, const Scale& up,
                     const std::vector<std::string>& names) const {
  if (!style_.axes) return;
  const int em = canvas.em();
  const bool has_room = panels_[0].height >= 4 * em;
  for (std::size_t index = 0; index < panels_.size(); ++index) {
    const Box& panel = panels_[index];
    if (!has_room && index % (3 * em / 2 / panel.height + 1) == 0)
      canvas.label(names[index].substr(names[index].find(' ')), panel.x - em / 2.0, panel.y + panel.height / 2.0, 1);
    if (!has_room) continue;
    canvas.side_axis(panel, up);
    if (panels_.size() == 1) continue;
    canvas.fill({panel.x, panel.y, 7 * em, 3 * em / 2}, Canvas::kPaper, 0.7);
    canvas.label(names[index], panel.x + em / 2.0, panel.y + 0.75 * em, 0);
  }
  canvas.label(has_room ? up.title() : names[0].substr(0, names[0].find(' ')), plot_.x - 5 * em,
               plot_.y + plot_.height / 2.0, 0.5, true);
  canvas.bottom_axis(plot_, across);
  canvas.colour_bar({plot_.x + plot_.width + em, plot_.y, em, plot_.height}, levels_, palette_);
}

}  // namespace spectral::gst
