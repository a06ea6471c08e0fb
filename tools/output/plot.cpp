// A line plot of one spectrum, with its peaks marked.
#include <numbers>

#include "drawing/canvas.h"
#include "drawing/level_range.h"
#include "output/rows.h"
#include "output/writers.h"

namespace spectral::tool {
namespace {

using gst::Box;
using gst::Canvas;
using gst::Scale;

constexpr std::uint32_t kLineColours[] = {0xffb03c, 0x4cc2ff, 0x7ddc6e, 0xff6e8a,
                                          0xb898ff, 0xf2e85c, 0x4fe0c8, 0xc8c8d0};

std::string frequency_label(double hz, double bin_hz) {
  const int thousands = std::abs(hz) >= 1e6 ? 2 : std::abs(hz) >= 1e4 ? 1 : 0;
  const double unit = std::pow(1000, thousands);
  const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(bin_hz / 4 / unit))), 0, 9);
  return adopt(g_strdup_printf("%.*f %sHz", decimals, hz / unit, std::array{"", "k", "M"}.at(thousands)));
}

class Plot {
 public:
  Plot(const RowReader& bins, const PlotStyle& style, const Canvas& canvas)
      : layout_(bins.layout()), axis_(frame_type(layout_).axes.back()), canvas_(canvas) {
    const int em = canvas.em();
    box_ = {6 * em, em, style.width - 8 * em, style.height - 9 * em / 2};
    require_usage(box_.width > 0 && box_.height > 0, "a plot of ", style.width, " x ", style.height,
                  " has no room for axes");
    require_usage(layout_.output != spectral::Output::phase && axis_.size > 1,
                  "a plot needs the levels of two bins or more");
    require_usage(!style.is_log || axis_.at(0) >= 0, "--frequency-scale log has no place for negative frequencies");
    for (const float value : bins.values(0)) {
      const float factor = layout_.output == spectral::Output::magnitude ? 20 : 10;
      levels_.push_back(layout_.output == spectral::Output::db ? value : factor * std::log10(value));
    }
    gst::LevelRange range(-HUGE_VAL, HUGE_VAL, 160);
    range.fit(levels_, 0.005);
    // Labels need room over the highest peak.
    up_ = {range.low(), range.high() + 0.07 * (range.high() - range.low()), "Level",
           layout_.scaling == Scaling::amplitude ? "dBFS"
           : layout_.scaling == Scaling::density ? "dB/Hz"
                                                 : "dB"};
    first_ = style.is_log && axis_.at(0) == 0 && axis_.size > 2 ? 1 : 0;
    across_ = {axis_.at(first_), axis_.at(axis_.size - 1), "Frequency", "Hz",
               style.is_log && axis_.at(first_) > 0 ? Scale::Warp::log : Scale::Warp::linear};
    canvas.fill({0, 0, style.width, style.height}, Canvas::kPaper);
  }

  void draw(const RowReader& peaks) {
    draw_grid();
    const std::vector<int>& channels = layout_.grids[0].components;
    for (std::size_t channel = channels.size(); channel-- > 0;) draw_line(channel);
    if (channels.size() > 1 && channels.size() <= std::size(kLineColours)) draw_key(channels);
    for (int rank = 0; rank < peaks.layout().max_peaks; ++rank) {
      for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const float hz = peaks.values(0)[4 * (channel * peaks.layout().max_peaks + rank)];
        if (!std::isnan(hz)) mark(channel, layout_.center_frequency + hz);
      }
    }
  }

 private:
  static std::uint32_t colour_of(std::size_t channel) { return kLineColours[channel % std::size(kLineColours)]; }
  double x_of(double hz) const { return box_.x + 0.5 + across_.share_of(hz) * (box_.width - 1); }
  double y_of(std::size_t channel, std::int64_t bin) const {
    const double share = up_.share_of(levels_[channel * axis_.size + bin]);
    return box_.y + 0.5 + (1 - (share > 0 ? share : 0)) * (box_.height - 1);
  }

  void draw_grid() const {
    canvas_.fill(box_, Canvas::kInk, 0.04);
    for (const Scale::Tick& tick : up_.ticks(2.2 * canvas_.em() / box_.height)) {
      const auto y = static_cast<int>(std::lround((1 - tick.share) * (box_.height - 1)));
      canvas_.fill({box_.x, box_.y + y, box_.width, 1}, Canvas::kInk, 0.1);
    }
    canvas_.bottom_axis(box_, across_);
    canvas_.side_axis(box_, up_);
    canvas_.label(up_.title(), 1.5 * canvas_.em(), box_.y + box_.height / 2.0, 0.5, true);
  }

  // Of the bins in one column of pixels, the line goes through the lowest and the highest.
  void draw_line(std::size_t channel) {
    cairo_new_path(canvas_.cairo());
    for (std::int64_t bin = first_; bin < axis_.size;) {
      const double x = x_of(axis_.at(bin));
      double top = HUGE_VAL;
      double bottom = 0;
      do {
        top = std::min(top, y_of(channel, bin));
        bottom = std::max(bottom, y_of(channel, bin));
      } while (++bin < axis_.size && x_of(axis_.at(bin)) < x + 0.5);
      cairo_line_to(canvas_.cairo(), x, top);
      cairo_line_to(canvas_.cairo(), x, bottom);
      taken_.push_back({static_cast<int>(x), static_cast<int>(top), 1, box_.height});
    }
    canvas_.set_colour(colour_of(channel));
    cairo_set_line_width(canvas_.cairo(), canvas_.em() / 10.0);
    cairo_set_line_join(canvas_.cairo(), CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(canvas_.cairo());
  }

  void draw_key(const std::vector<int>& channels) {
    const int em = canvas_.em();
    const Box key{box_.x + box_.width - 9 * em, box_.y + em / 2, 17 * em / 2,
                  3 * em / 2 * static_cast<int>(channels.size())};
    canvas_.fill(taken_.emplace_back(key), Canvas::kPaper, 0.7);
    for (int index = 0; const int channel : channels) {
      const int y = key.y + (6 * index + 3) * em / 4;
      canvas_.fill({key.x + em / 2, y - 1, 3 * em / 2, 3}, colour_of(index++));
      canvas_.label(text("Channel ", channel), key.x + 2.5 * em, y, 0);
    }
  }

  // The label goes over the peak or beside it, wherever it covers nothing. Failing that, it is left out.
  void mark(std::size_t channel, double hz) {
    const int em = canvas_.em();
    const auto bin = std::clamp<std::int64_t>(std::llround((hz - axis_.start) / axis_.step), first_, axis_.size - 1);
    const double x = std::clamp<double>(x_of(hz), box_.x, box_.x + box_.width);
    const double y = y_of(channel, bin);
    cairo_new_path(canvas_.cairo());
    cairo_arc(canvas_.cairo(), x, y, 0.3 * em, 0, 2 * std::numbers::pi);
    canvas_.set_colour(Canvas::kInk);
    cairo_stroke(canvas_.cairo());
    const std::string words = frequency_label(hz, axis_.step);
    const int width = 5 * em * static_cast<int>(words.size()) / 9;
    for (const int left : {-width / 2, -em / 2, em / 2 - width}) {
      const Box own{static_cast<int>(x) + left, static_cast<int>(y) - 3 * em / 2, width, em};
      const auto covers = [&](const Box& other) {
        return own.x < other.x + other.width && other.x < own.x + own.width &&
               own.y < other.y + other.height + em / 3 && other.y < own.y + own.height + em / 3;
      };
      if (own.x < box_.x || own.x + width > box_.x + box_.width || std::ranges::any_of(taken_, covers)) continue;
      canvas_.label(words, own.x + width / 2.0, own.y + own.height / 2.0);
      return taken_.push_back(own);
    }
  }

  const Layout& layout_;
  NamedAxis axis_;
  const Canvas& canvas_;
  Box box_;
  std::vector<float> levels_;
  std::int64_t first_ = 0;
  Scale across_;
  Scale up_;
  std::vector<Box> taken_;  // By lines and labels.
};

class PlotWriter final : public Writer {
 public:
  PlotWriter(std::shared_ptr<Writer> picture, const PlotStyle& style) : picture_(std::move(picture)), style_(style) {}

  void take(GstSample* sample) override {
    const bool is_peaks =
        gst_structure_has_name(gst_caps_get_structure(gst_sample_get_caps(sample), 0), gst::kPeaksCaps) != FALSE;
    (is_peaks ? peaks_ : bins_).read(sample);
  }

  void finish() override {
    const Buffer pixels(gst_buffer_new_allocate(nullptr, std::size_t{4} * style_.width * style_.height, nullptr));
    {
      const Canvas canvas(pixels.get(), style_.width, style_.height);
      Plot(bins_, style_, canvas).draw(peaks_);
    }
    const Caps caps(gst_caps_from_string(
        text("video/x-raw, format=BGRx, width=", style_.width, ", height=", style_.height).c_str()));
    picture_->take(Sample(gst_sample_new(pixels.get(), caps.get(), nullptr, nullptr)).get());
    picture_->finish();
  }

 private:
  std::shared_ptr<Writer> picture_;
  PlotStyle style_;
  RowReader bins_;
  RowReader peaks_;
};

}  // namespace

std::shared_ptr<Writer> plot_writer(std::shared_ptr<Writer> picture, const PlotStyle& style) {
  return std::make_shared<PlotWriter>(std::move(picture), style);
}

}  // namespace spectral::tool
