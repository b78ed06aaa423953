#include "progress_display.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace brood::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1B[K";

/// A search is worth more than its progress, so it goes on when nobody reads that any more.
void show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

template <class T>
double share(T spent, const std::optional<T>& limit) {
  return limit && *limit > 0 ? static_cast<double>(spent) / static_cast<double>(*limit) : 0;
}

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet)
    : quiet_(quiet), terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressDisplay::~ProgressDisplay() { clear(); }

Observer ProgressDisplay::observer() {
  return {[this](const Progress& progress) { update(progress); },
          [this](const std::string& line) {
            note(line);
            if (!quiet_) notes_.insert(line);
          }};
}

void ProgressDisplay::clear() {
  if (std::exchange(bar_shown_, false)) show(kEraseLine);
}

void ProgressDisplay::note(const std::string& line) {
  if (quiet_) return;
  clear();
  show(line + "\n");
}

std::string ProgressDisplay::bar(const Progress& progress) const {
  constexpr std::size_t kWidth = 12;
  const double done = std::max({share(progress.generation, limits_.generations),
                                share(progress.evaluations, limits_.max_evaluations),
                                share(progress.seconds, limits_.time_limit)});
  const std::string filled(static_cast<std::size_t>(std::min(done, 1.0) * kWidth), '#');
  return fmt::format("[{:.<{}}] ", filled, kWidth);
}

void ProgressDisplay::update(const Progress& progress) {
  if (quiet_ || progress.seconds < due_at_) return;
  const Statistics& latest = progress.latest;
  std::string line =
      fmt::format("{:.1f} s  generation {}  best {:.6g}  mean {:.4g}", progress.seconds,
                  progress.generation, progress.best_fitness, latest.mean);
  if (latest.mean_size > 0) line += fmt::format("  size {:.0f}", latest.mean_size);
  if (latest.invalid > 0) line += fmt::format("  invalid {}", latest.invalid);

  if (terminal_) {
    show(kEraseLine + (bar(progress) + line).substr(0, terminal_width() - 1));
    bar_shown_ = true;
    due_at_ = progress.seconds + 0.1;
  } else {
    note(line);
    due_at_ = progress.seconds + std::clamp(progress.seconds / 2, 1.0, 60.0);
  }
}

}  // namespace brood::cli
