#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "drawing.hpp"
#include "markup.hpp"

namespace brood::experiment {
namespace {

constexpr double kWidth = 520;
constexpr double kHeight = 280;
constexpr double kLeft = 76;
constexpr double kRight = kWidth - 20;
constexpr double kTop = 10;
constexpr double kBottom = kHeight - 42;

/// Okabe and Ito's, which most people can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#555555"};

/// Larger values would overflow a span.
bool drawable(double value) { return std::abs(value) < 1e300; }

class Axis {
 public:
  void include(std::span<const double> values) {
    for (const double value : values) {
      if (!drawable(value)) continue;
      low_ = std::min(low_, value);
      high_ = std::max(high_, value);
    }
  }

  /// Maps the values so far onto the pixels from `first` to `last`.
  void fit(double first, double last, bool logarithmic) {
    if (low_ > high_) low_ = high_ = 0;
    logarithmic_ = logarithmic && low_ > 0 && high_ > 100 * low_;
    low_ = scaled(low_);
    high_ = scaled(high_);
    const double size = std::max(std::abs(low_), std::abs(high_));
    const bool flat = high_ - low_ <= std::max(1e-9 * size, 1e-300);
    const double margin = flat ? (size > 1e-290 ? size / 10 : 1) : (high_ - low_) / 40;
    low_ -= margin;
    high_ += margin;
    first_ = first;
    last_ = last;
  }

  [[nodiscard]] double pixel(double value) const {
    return first_ + (last_ - first_) * (scaled(value) - low_) / (high_ - low_);
  }

  /// Round values, a few of them.
  [[nodiscard]] std::vector<double> ticks() const {
    const double rough = (high_ - low_) / 6;
    double step = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough ? factor : 1;
    if (logarithmic_) step = std::ceil(rough);
    std::vector<double> values;
    for (auto k = std::llround(std::ceil(low_ / step)); static_cast<double>(k) * step <= high_;
         ++k) {
      const double value = static_cast<double>(k) * step;
      values.push_back(logarithmic_ ? std::pow(10, value) : value);
    }
    return values;
  }

 private:
  [[nodiscard]] double scaled(double value) const {
    return logarithmic_ ? std::log10(value) : value;
  }

  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
  bool logarithmic_ = false;
  double first_ = 0;
  double last_ = 1;
};

std::string tick_label(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e9) return fmt::format("{:.8g}M", value / 1e6);
  if (size >= 1e4 && size < 1e6) return fmt::format("{:.8g}k", value / 1e3);
  return fmt::format("{:.10g}", value);
}

struct Plane {
  Axis x;
  Axis y;

  /// A long series is thinned.
  [[nodiscard]] std::vector<std::string> points(std::span<const double> xs,
                                                std::span<const double> ys) const {
    constexpr std::size_t kMaxPoints = 4096;
    const std::size_t count = std::min(xs.size(), ys.size());
    std::vector<std::string> all;
    for (std::size_t i = 0; i < count; i += 1 + count / kMaxPoints) {
      if (drawable(xs[i]) && drawable(ys[i]))
        all.push_back(fmt::format("{:.1f},{:.1f}", x.pixel(xs[i]), y.pixel(ys[i])));
    }
    return all;
  }

  [[nodiscard]] std::string grid() const {
    std::string svg;
    for (const double tick : x.ticks()) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0:.1f},{1}V{2}"/><text x="{0:.1f}" y="{3}">{4}</text>)",
          x.pixel(tick), kTop, kBottom, kBottom + 12, tick_label(tick));
    }
    for (const double tick : y.ticks()) {
      svg += fmt::format(
          R"(<path class="grid" d="M{1},{0:.1f}H{2}"/><text class="end" x="{3}" y="{0:.1f}">{4}</text>)",
          y.pixel(tick), kLeft, kRight, kLeft - 5, tick_label(tick));
    }
    return svg;
  }

  [[nodiscard]] std::string marks(const Chart::Series& series, const char* colour) const {
    std::string svg;
    if (std::vector<std::string> band = points(series.x, series.low); !band.empty()) {
      std::ranges::reverse(band);
      svg += fmt::format(R"(<polygon class="band" fill="{}" points="{} {}"/>)", colour,
                         fmt::join(points(series.x, series.high), " "), fmt::join(band, " "));
    }
    const std::vector<std::string> all = points(series.x, series.y);
    if (all.empty()) return svg;
    if (series.mark == Chart::Mark::dots || all.size() == 1)
      return svg + fmt::format(R"(<path class="dots" stroke="{}" d="M{}h0"/>)", colour,
                               fmt::join(all, "h0M"));
    return svg + fmt::format(R"(<polyline class="line" stroke="{}" points="{}"/>)", colour,
                             fmt::join(all, " "));
  }
};

}  // namespace

std::string draw(const Chart& chart) {
  Plane plane;
  for (const Chart::Series& series : chart.series) {
    plane.x.include(series.x);
    for (const auto* values : {&series.y, &series.low, &series.high}) plane.y.include(*values);
  }
  plane.y.include(chart.y_reaches);
  plane.x.fit(kLeft, kRight, chart.logarithmic_x);
  plane.y.fit(kBottom, kTop, chart.logarithmic);

  std::string marks;
  std::string legend;
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const char* colour = kColours.at(i % kColours.size());
    marks += plane.marks(chart.series[i], colour);
    if (chart.series[i].name.empty()) continue;
    legend += fmt::format(R"(<span><i style="background:{}"></i>{}</span> )", colour,
                          escaped(chart.series[i].name));
  }
  return fmt::format(
      R"svg(<svg role="img" aria-label="{7} against {5}" viewBox="0 0 {0} {1}">{2}<text x="{3}" y="{4}">{5}</text>)svg"
      R"svg(<text transform="translate(8,{6}) rotate(-90)">{7}</text></svg><p class="legend">{8}</p>)svg",
      kWidth, kHeight, plane.grid() + marks, (kLeft + kRight) / 2, kHeight - 10,
      escaped(chart.x_label), (kTop + kBottom) / 2, escaped(chart.y_label), legend);
}

}  // namespace brood::experiment
