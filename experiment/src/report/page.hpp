#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <brood/figure.hpp>

namespace brood::experiment {

/// An HTML file that needs no other, and runs no script. Every text is shown as it is.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void listing(std::string_view text);
  void figures(std::span<const Figure> figures);

  [[nodiscard]] std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace brood::experiment
