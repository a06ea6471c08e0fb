#include "drawing/vector_plot.h"

#include <algorithm>

#include "steps/peaks/table.h"

namespace spectral::gst {
namespace {

constexpr int kFixedInk = 0;
constexpr int kInvalidInk = 1;
constexpr int kFirstSizeInk = 2;
constexpr int kSizeInks = 64;

// The highest of 1, 2 and 5 times a power of ten that is no more than `value`.
double round_below(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return decade * (value >= 5 * decade ? 5 : value >= 2 * decade ? 2 : 1);
}

}  // namespace

VectorPlot::VectorPlot(Layout layout, const VectorStyle& style) : layout_(std::move(layout)), style_(style) {
  Pen& pen = drawing_.pen;
  pen.outline_opacity = 0.7F;
  pen.inks[kFixedInk] = 0xffd23c;
  pen.inks[kInvalidInk] = 0xff3c3c;
  // The darkest colours would not stand out of their outline.
  const Palette sizes(Colormap::ocean);
  for (int index = 0; index < kSizeInks; ++index)
    pen.inks[kFirstSizeInk + index] = sizes.at(0.3F + 0.7F * static_cast<float>(index) / (kSizeInks - 1));
}

// Of so many tiles along each axis, one is drawn.
int VectorPlot::every() const {
  return std::max(1, divide_up(style_.spacing, std::min(layout_.x.step, layout_.y.step)));
}

// The pixels that each arrow has to itself.
double VectorPlot::room() const {
  return std::min(1.0 * every() * std::min(layout_.x.step, layout_.y.step), std::floor(height_ / 4.0));
}

double VectorPlot::scale() const { return style_.scale > 0 ? style_.scale : top_size_ > 0 ? room() / top_size_ : 1; }

int VectorPlot::ink_for(double size) const {
  if (style_.color == VectorColor::fixed) return kFixedInk;
  return kFirstSizeInk + (size < top_size_ ? static_cast<int>(kSizeInks * size / top_size_) : kSizeInks - 1);
}

void VectorPlot::read_vectors(const Picture& picture, const float* slots) {
  std::vector<Column> columns;
  for (const int place : {int{Column::x}, int{Column::y}, int{Column::component}, int{Column::slot}, Column::slot + 1})
    columns.push_back({"", Column::Kind::single, place});
  const auto valid = std::ranges::find(layout_.peak_extras, PeakExtra::valid);
  if (valid != layout_.peak_extras.end())
    columns.push_back(
        {"", Column::Kind::single, Column::slot + 4 + static_cast<int>(valid - layout_.peak_extras.begin())});
  const auto is_shown = [&](double place, const Axis& axis) {
    return std::lround((place - static_cast<double>(axis.center(0))) / axis.step) % every() == every() / 2;
  };
  vectors_.clear();
  const auto add = [&](std::span<const double> peak) {
    const Component& component = picture.components.at(static_cast<std::size_t>(peak[2]));
    const double wider = 1.0 * width_ / component.width;
    const double taller = 1.0 * height_ / component.height;
    const Place center = Place(peak[0], peak[1]) / layout_.pixel_size;
    const Place value = Place(peak[3], peak[4]) * (layout_.dt / layout_.pixel_size);
    if (!std::isfinite(std::norm(value))) return;
    vectors_.push_back(
        {{center.real() * wider + 0.5, center.imag() * taller + 0.5},
         {value.real() * (is_motion() ? wider : 1 / wider), value.imag() * (is_motion() ? taller : 1 / taller)},
         peak.size() == 5 || peak[5] != 0,
         is_shown(center.real(), layout_.x) && is_shown(center.imag(), layout_.y)});
  };
  each_peak(
      layout_, columns, slots, [](std::size_t) { return FrameLabel{}; }, add, lists_empty_rows(layout_));
}

// A few outliers do not count.
void VectorPlot::fit_sizes() {
  std::vector<double> sizes;
  for (const Vector& vector : vectors_) {
    if (vector.is_valid) sizes.push_back(std::abs(vector.value));
  }
  if (sizes.empty()) return;
  const auto top = sizes.end() - 1 - std::ssize(sizes) / 50;
  std::ranges::nth_element(sizes, top);
  top_size_ = std::max({top_size_, *top, is_motion() ? 0.5 : 0.01});
}

void VectorPlot::line(std::vector<Stroke>& strokes, Place from, Place to, int ink) const {
  const auto point = [](std::complex<float> place) { return Complex<float>{place.real(), place.imag()}; };
  strokes.push_back({point(std::complex<float>(from)), point(std::complex<float>(to)), ink});
}

// For a grating, it is a stroke along the stripes.
void VectorPlot::arrow(std::vector<Stroke>& strokes, Place center, Place value, int ink) const {
  const double length = std::sqrt(std::norm(value));
  const Place direction = length > 0 ? value / length : 1;
  if (!is_motion()) {
    const Place half = direction * Place(0, 0.38 * room());
    return line(strokes, center - half, center + half, ink);
  }
  const Place tip = center + value * scale();
  const Place barb = direction * std::min(length * scale() / 2.5, room() / 3);
  line(strokes, center, tip, ink);
  for (const Place turn : {std::polar(1.0, -0.45), std::polar(1.0, 0.45)}) line(strokes, tip, tip - barb * turn, ink);
}

void VectorPlot::cross(std::vector<Stroke>& strokes, Place center) const {
  const double reach = std::clamp(std::min(layout_.x.step, layout_.y.step) / 4.0, 1.5, 8.0);
  for (const Place half : {Place(reach, reach), Place(reach, -reach)})
    line(strokes, center - half, center + half, kInvalidInk);
}

// That of the first component's strongest peak.
void VectorPlot::map_levels(const Picture& picture, const float* slots) {
  const Grid& grid = layout_.grids[0];
  std::vector<float> levels(std::size_t{1} * grid.columns * grid.rows);
  const std::size_t floats = grid.components.size() * layout_.row_bytes() / 4;
  for (std::size_t tile = 0; tile < levels.size(); ++tile) levels[tile] = slots[tile * floats + 2];
  if (!is_motion()) levels_.fit(levels, 0.02);
  const Scale range = is_motion() ? Scale{} : Scale{levels_.low(), levels_.high()};
  heat_.clear();
  for (const float level : levels)
    heat_.push_back(std::isnan(level) ? HeatMap::kNone : heat_palette_.at(static_cast<float>(range.share_of(level))));
  const Component& component = picture.components.at(grid.components[0]);
  const double wider = 1.0 * width_ / component.width;
  const double taller = 1.0 * height_ / component.height;
  const auto corner = [](const Axis& axis, double factor) {
    return static_cast<float>((static_cast<double>(axis.center(0)) - axis.step / 2.0) * factor);
  };
  drawing_.heat = {
      heat_.data(),
      grid.columns,
      grid.rows,
      {corner(layout_.x, wider), corner(layout_.y, taller)},
      {static_cast<float>(1 / (layout_.x.step * wider)), static_cast<float>(1 / (layout_.y.step * taller))}};
}

// A strip of entries, side by side for as far as they fit.
void VectorPlot::draw_key() {
  const int em = std::max(11, Canvas::em_for(width_, height_));
  const int height = 3 * em;
  drawing_.key = {};
  if (height_ < 3 * height) return;
  const Buffer buffer(gst_buffer_new_allocate(nullptr, std::size_t{4} * width_ * height, nullptr));
  const Canvas canvas(buffer.get(), width_, height, em);
  canvas.fill({0, 0, width_, height}, Canvas::kPaper);
  int right = 0;
  // Calls `draw` with the box above `title`.
  const auto add = [&](int width, const std::string& title, const auto& draw) {
    width = std::max(width, static_cast<int>(title.size()) * em * 11 / 20);
    if (right + width + 2 * em > width_) return;
    draw(Box{right + em, em / 2, width, em * 3 / 4});
    canvas.label(title, right + em + width / 2.0, 2.1 * em);
    right += width + em;
  };
  const auto middle_of = [](const Box& box) { return Place(box.x + box.width / 2.0, box.y + box.height / 2.0); };
  const auto rounded = [](double value) {
    const double unit = value == 0 ? 1 : std::pow(10, std::floor(std::log10(std::abs(value))) - 1);
    return std::round(value / unit) * unit + 0.0;  // Not -0.
  };
  const auto add_bar = [&](double low, double high, const std::string& unit, const auto& colour_at) {
    add(9 * em, text(rounded(low), " to ", rounded(high), " ", unit), [&](const Box& box) {
      canvas.paint(box, [&](int x, int) { return colour_at(static_cast<float>(x) / static_cast<float>(box.width)); });
    });
  };
  const double factor = layout_.pixel_size / layout_.dt;
  const std::string unit =
      !is_motion() ? "cycles a pixel" : text(layout_.pixel_size == 1 ? "px" : "m", layout_.dt == 1 ? "" : "/s");
  std::vector<Stroke> marks;
  if (is_motion() && top_size_ > 0) {
    const double shown = round_below(factor * std::min(top_size_, width_ / 4.0 / scale()));
    const double length = shown / factor * scale();
    add(static_cast<int>(length), text(shown, " ", unit),
        [&](const Box& box) { arrow(marks, middle_of(box) - length / 2, shown / factor, ink_for(shown / factor)); });
  }
  if (style_.color == VectorColor::size && top_size_ > 0)
    add_bar(0, factor * top_size_, unit, [&](float share) { return drawing_.pen.inks[ink_for(share * top_size_)]; });
  if (style_.heat_map == HeatMapOf::level) {
    const auto colour_at = [&](float share) { return heat_palette_.at(share); };
    is_motion() ? add_bar(0, 1, "in height", colour_at) : add_bar(levels_.low(), levels_.high(), "dB", colour_at);
  }
  if (std::ranges::count(layout_.peak_extras, PeakExtra::valid) > 0)
    add(em, "invalid", [&](const Box& box) { cross(marks, middle_of(box)); });
  if (right == 0) return;
  canvas.stroke(marks, drawing_.pen);
  const int width = right + em;
  key_.resize(std::size_t{1} * width * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) key_[y * width + x] = canvas.pixel(x, y) | 0xff000000;
  }
  drawing_.key = {key_.data(), width, height};
}

const Drawing& VectorPlot::draw(const Picture& picture, const float* slots) {
  width_ = picture.components[0].width;
  height_ = picture.components[0].height;
  drawing_.pen.width = static_cast<float>(std::clamp(room() / 14, 1.4, 3.0));
  drawing_.pen.outline_width = drawing_.pen.width + 2;
  read_vectors(picture, slots);
  if (style_.scale == 0 || style_.color == VectorColor::size || style_.key) fit_sizes();
  strokes_.clear();
  for (const Vector& vector : vectors_) {
    if (!vector.is_valid) cross(strokes_, vector.center);
    if (vector.is_valid && vector.is_shown)
      arrow(strokes_, vector.center, vector.value, ink_for(std::abs(vector.value)));
  }
  std::ranges::stable_sort(strokes_, {}, &Stroke::ink);
  drawing_.strokes = strokes_.data();
  drawing_.count = static_cast<int>(strokes_.size());
  if (style_.heat_map == HeatMapOf::level) map_levels(picture, slots);
  if (style_.key) draw_key();
  return drawing_;
}

}  // namespace spectral::gst
