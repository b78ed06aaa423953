// Pictures of a champion, as data. `brood report` draws them. Every text is shown as it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace brood {

/// Points that are not finite are left out.
struct Chart {
  enum class Mark : std::uint8_t { line, dots };
  struct Series {
    std::string name;
    std::vector<double> x;
    std::vector<double> y;
    Mark mark = Mark::line;
    /// If given, the edges of a band around a line.
    std::vector<double> low{};
    std::vector<double> high{};
  };

  std::string x_label;
  std::string y_label;
  std::vector<Series> series{};
  /// Whether the y axis is logarithmic, provided that all values are above 0.
  bool logarithmic = false;
  /// Values that the y axis reaches, even if no point does.
  std::vector<double> y_reaches{};
  bool logarithmic_x = false;
};

/// Boxes in rows, joined by lines.
struct Diagram {
  struct Box {
    std::string label;
    /// Boxes in one row are at least 1 apart.
    double column;
    std::uint32_t row;
  };
  struct Line {
    std::size_t from;
    std::size_t to;
    std::string label{};
    bool dashed = false;
  };

  std::vector<Box> boxes;
  std::vector<Line> lines;
};

/// Cells, row after row, coloured by their values. NaN gives grey.
struct HeatMap {
  std::size_t width;
  std::vector<double> values;
  /// If given, a character or so for each cell.
  std::vector<std::string> marks{};
};

/// The first row is the header.
struct Sheet {
  std::vector<std::vector<std::string>> rows;
};

struct Figure {
  std::string title;
  std::variant<Chart, Diagram, HeatMap, Sheet> content;
};

}  // namespace brood
