#include "page.hpp"

#include <fmt/format.h>

#include "drawing.hpp"
#include "markup.hpp"

namespace brood::experiment {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1100px;
       margin: 1.5em auto; padding: 0 1em; }
h1 { font-size: 1.6em; margin: 0 0 .3em; }
h2 { font-size: 1.15em; margin: 1.4em 0 .6em; border-bottom: 1px solid #d8dde4; }
h1, p { overflow-wrap: anywhere; }
pre { background: #f5f6f8; padding: .8em; overflow: auto; max-height: 32em; }
.figures { display: grid; gap: .8em 2em;
           grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); }
figure { margin: 0; min-width: 0; }
figure.wide { grid-column: 1 / -1; }
figcaption { font-weight: 600; margin-bottom: .2em; }
.scroll { overflow: auto; max-height: 60em; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .15em 1.2em .15em 0; white-space: nowrap; }
td:last-child { white-space: pre-wrap; overflow-wrap: anywhere; min-width: 12em; }
th { border-bottom: 1px solid #d8dde4; color: #566070; font-weight: 500; }
text { font-size: 11px; fill: #1c2430; text-anchor: middle; dominant-baseline: central; }
text.start { text-anchor: start; }
text.end { text-anchor: end; }
text.note { fill: #566070; stroke: #fff; stroke-width: 4; paint-order: stroke; }
.grid { stroke: #e4e8ed; }
.line { fill: none; stroke-width: 1.7; stroke-linejoin: round; }
.dots { stroke-width: 5; stroke-linecap: round; opacity: .7; }
.band { opacity: .18; }
.link { fill: none; stroke: #8b95a3; }
.dashed { stroke-dasharray: 4 3; }
.box { fill: #eaf3fa; stroke: #0072b2; }
.map { shape-rendering: crispEdges; }
.legend { margin: 0; font-size: .85em; }
.legend span { margin-right: 1em; }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; }
)";

}  // namespace

void Page::heading(std::string_view text) { body_ += fmt::format("<h2>{}</h2>\n", escaped(text)); }

void Page::paragraph(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", escaped(text)); }

void Page::listing(std::string_view text) {
  body_ += fmt::format("<pre>{}</pre>\n", escaped(text));
}

void Page::figures(std::span<const Figure> figures) {
  constexpr std::size_t kFewBoxes = 8;
  body_ += "<div class=\"figures\">\n";
  for (const auto& [title, content] : figures) {
    const auto* diagram = std::get_if<Diagram>(&content);
    const bool wide = std::holds_alternative<Sheet>(content) ||
                      (diagram != nullptr && diagram->boxes.size() > kFewBoxes);
    body_ += fmt::format("<figure{}><figcaption>{}</figcaption>{}</figure>\n",
                         wide ? " class=\"wide\"" : "", escaped(title),
                         std::visit([](const auto& picture) { return draw(picture); }, content));
  }
  body_ += "</div>\n";
}

std::string Page::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escaped(title_), kStyle, body_);
}

}  // namespace brood::experiment
