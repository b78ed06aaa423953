// Figures as HTML with inline SVG. Page has their style sheet.
#pragma once

#include <string>

#include <brood/figure.hpp>

namespace brood::experiment {

std::string draw(const Chart& chart);
std::string draw(const Diagram& diagram);
std::string draw(const HeatMap& map);
std::string draw(const Sheet& sheet);

}  // namespace brood::experiment
