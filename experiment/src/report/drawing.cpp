#include "drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <brood/portable.hpp>

#include "markup.hpp"

namespace brood::experiment {
namespace {

/// From pale yellow through green to blue, all light enough for black marks.
std::string shade(double share) {
  if (std::isnan(share)) return "#999";
  return fmt::format("hsl({:.0f},70%,{:.0f}%)", 55 + 160 * share, 92 - 34 * share);
}

/// The mean of each `side` by `side` cells, of those that have a value.
HeatMap coarser(const HeatMap& map, std::size_t side) {
  HeatMap coarse{detail::ceil_div(map.width, side), {}};
  coarse.values.resize(coarse.width * detail::ceil_div(map.values.size() / map.width, side));
  std::vector<double> counts(coarse.values.size());
  for (std::size_t i = 0; i < map.values.size() / map.width * map.width; ++i) {
    if (!std::isfinite(map.values[i])) continue;
    const std::size_t cell = i / map.width / side * coarse.width + i % map.width / side;
    coarse.values[cell] += map.values[i];
    ++counts[cell];
  }
  for (std::size_t cell = 0; cell < counts.size(); ++cell) coarse.values[cell] /= counts[cell];
  if (side == 1) coarse.marks = map.marks;
  return coarse;
}

}  // namespace

std::string draw(const Diagram& diagram) {
  constexpr double kLetter = 7;
  constexpr double kRow = 52;
  constexpr std::size_t kMaxLabelLength = 24;
  std::size_t longest = 2;
  double columns = 1;
  double rows = 1;
  for (const Diagram::Box& box : diagram.boxes) {
    longest = std::max(longest, std::min(box.label.size(), kMaxLabelLength));
    columns = std::max(columns, box.column + 1);
    rows = std::max(rows, box.row + 1.0);
  }
  const double pitch = kLetter * static_cast<double>(longest) + 14;
  const bool noted =
      std::ranges::any_of(diagram.lines, [](const auto& line) { return !line.label.empty(); });
  const double margin = noted ? 150 : 0;
  const auto x = [&](std::size_t box) {
    return margin + (diagram.boxes.at(box).column + 0.5) * pitch;
  };
  const auto y = [&](std::size_t box) { return (diagram.boxes.at(box).row + 0.5) * kRow; };

  std::string svg;
  for (const auto& [from, to, label, dashed] : diagram.lines) {
    // A line that does not lead to the next row bends around the boxes.
    const double bend = y(to) - y(from) == kRow ? 0 : (y(to) > y(from) ? -1 : 1) * (pitch / 2 + 30);
    const double spread = from == to ? kRow / 2 : 0;
    svg += fmt::format(
        R"(<path class="link{}" d="M{},{}C{},{} {},{} {},{}"/><text class="note {}" x="{}" y="{}">{}</text>)",
        dashed ? " dashed" : "", x(from), y(from), x(from) + bend, y(from) - spread, x(to) + bend,
        y(to) + spread, x(to), y(to), bend > 0 ? "start" : (bend < 0 ? "end" : ""),
        (x(from) + x(to)) / 2 + 0.8 * bend, (y(from) + y(to)) / 2, escaped(label));
  }
  for (std::size_t i = 0; i < diagram.boxes.size(); ++i) {
    const std::string& label = diagram.boxes[i].label;
    const double width = kLetter * static_cast<double>(std::min(label.size(), kMaxLabelLength)) + 8;
    svg += fmt::format(
        R"(<rect class="box" x="{}" y="{}" width="{}" height="22" rx="5"/><text x="{}" y="{}"{}>{}</text>)",
        x(i) - width / 2, y(i) - 11, width, x(i), y(i),
        label.size() > kMaxLabelLength
            ? fmt::format(R"( textLength="{}" lengthAdjust="spacingAndGlyphs")", width - 8)
            : "",
        escaped(label));
  }
  return fmt::format(R"(<div class="scroll"><svg role="img" width="{}" height="{}">{}</svg></div>)",
                     columns * pitch + 2 * margin, rows * kRow, svg);
}

std::string draw(const HeatMap& map) {
  constexpr std::size_t kMaxSide = 64;
  if (map.width == 0 || map.values.size() < map.width) return {};
  const std::size_t side =
      detail::ceil_div(std::max(map.width, map.values.size() / map.width), kMaxSide);
  const HeatMap shown = coarser(map, side);
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double value : shown.values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  std::string svg;
  for (std::size_t i = 0; i < shown.values.size(); ++i) {
    const std::size_t x = i % shown.width * 20;
    const std::size_t y = i / shown.width * 20;
    svg += fmt::format(R"(<rect x="{}" y="{}" width="20" height="20" fill="{}"/>)", x, y,
                       shade((shown.values[i] - low) / (high > low ? high - low : 1)));
    if (i < shown.marks.size())
      svg +=
          fmt::format(R"(<text x="{}" y="{}">{}</text>)", x + 10, y + 10, escaped(shown.marks[i]));
  }
  return fmt::format(
      R"(<svg role="img" class="map" style="max-width:{}px" viewBox="0 0 {} {}">{}</svg><p class="legend">)"
      R"(<span><i style="background:{}"></i>{:.4g}</span> <span><i style="background:{}"></i>{:.4g}</span> {}</p>)",
      shown.width * 44, shown.width * 20, shown.values.size() / shown.width * 20, svg, shade(0),
      low, shade(1), high, side > 1 ? fmt::format("means of {0} by {0} cells", side) : "");
}

std::string draw(const Sheet& sheet) {
  std::string html;
  for (const auto& row : sheet.rows) {
    const char* tag = html.empty() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    html += "</tr>\n";
  }
  return fmt::format(R"(<div class="scroll"><table>{}</table></div>)", html);
}

}  // namespace brood::experiment
