#pragma once

#include <string>

#include <brood/search.hpp>

namespace brood::cli {

/// Progress on standard error: a live bar on a terminal, ever sparser lines elsewhere.
class ProgressDisplay {
 public:
  ProgressDisplay(Limits limits, bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void note(const std::string& line);
  void update(const Progress& progress);

 private:
  [[nodiscard]] std::string bar(const Progress& progress) const;
  void clear();

  Limits limits_;
  bool quiet_;
  bool terminal_;
  bool bar_shown_ = false;
  double due_at_ = 0;
};

}  // namespace brood::cli
