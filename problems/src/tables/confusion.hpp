// What any model that tells classes shows of its answers.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <brood/figure.hpp>

namespace brood::detail {

/// Counts rows by their class and their answer.
class Confusion {
 public:
  explicit Confusion(std::vector<std::string> classes)
      : classes_(std::move(classes)), counts_(classes_.size() * classes_.size()) {}

  /// A row with no answer is wrong.
  void add(std::size_t actual, std::optional<std::size_t> answer);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t right() const { return right_; }
  [[nodiscard]] double accuracy() const {
    return static_cast<double>(right_) / static_cast<double>(rows_);
  }
  /// A row for each class, and a column for each answer. Of many classes it has the most confused.
  [[nodiscard]] Sheet sheet() const;
  [[nodiscard]] Figure figure() const { return {"Confusion matrix", sheet()}; }

 private:
  std::vector<std::string> classes_;
  std::vector<std::size_t> counts_;
  std::size_t rows_ = 0;
  std::size_t right_ = 0;
};

/// The first of the largest, unless they are NaN.
std::optional<std::size_t> likeliest(std::span<const double> probabilities);

/// A line for each row of `probabilities`, as `predict` prints it.
std::vector<std::string> likeliest_classes(std::span<const double> probabilities,
                                           const std::vector<std::string>& classes);

}  // namespace brood::detail
