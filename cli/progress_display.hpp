#pragma once

#include <set>
#include <string>

#include <brood/run.hpp>

namespace brood::cli {

/// Progress on standard error: a live bar on a terminal, ever sparser lines elsewhere.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  /// Shows here all that it is told.
  Observer observer();
  /// What the bar fills up to.
  void head_for(const Limits& limits) { limits_ = limits; }
  /// Takes the bar off the screen.
  void clear();
  /// Those that it has shown.
  [[nodiscard]] const std::set<std::string>& notes() const { return notes_; }

 private:
  [[nodiscard]] std::string bar(const Progress& progress) const;
  void note(const std::string& line);
  void update(const Progress& progress);

  Limits limits_;
  std::set<std::string> notes_;
  bool quiet_;
  bool terminal_;
  bool bar_shown_ = false;
  double due_at_ = 0;
};

}  // namespace brood::cli
