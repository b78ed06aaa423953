#include <brood/internal/row_copies.hpp>

#include <algorithm>
#include <utility>

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

/// A learner's row can take megabytes, which would keep one warp for long.
constexpr std::size_t kPieceBytes = 16'384;

template <class Columns>
void copy_rows(Context& context, const Columns& columns, std::size_t used, std::size_t count,
               RowCopies::Indices slots, RowCopies::Indices picks) {
  std::size_t pieces = 0;
  for (std::size_t k = 0; k < used; ++k)
    pieces = std::max(pieces, ceil_div(columns[k].to.width, kPieceBytes));
  for_each_team(context, count * pieces, [=] BROOD_HD(Team team, std::size_t job) {
    const std::size_t i = pieces == 1 ? job : job / pieces;
    const std::size_t start = (job - i * pieces) * kPieceBytes;
    for (std::size_t k = 0; k < used; ++k) {
      const auto& [to, from] = columns[k];
      if (start >= to.width) continue;
      std::byte* target = &to[slots.empty() ? i : slots[i]][start];
      const std::size_t bytes = std::min(to.width - start, +kPieceBytes);
      if (from.count == 0) {
        team.for_each(bytes, [target](std::size_t at) { target[at] = {}; });
      } else {
        team.copy(target, &from[picks.empty() ? i : picks[i]][start], bytes);
      }
    }
  });
}

}  // namespace

void RowCopies::add(Rows<std::byte> to, Rows<const std::byte> from) {
  if (waiting_ == columns_.size()) launch();
  if (to.width > 0) columns_.at(waiting_++) = {to, from};
}

void RowCopies::launch() {
  copy_rows(*context_, columns_, std::exchange(waiting_, 0), count_, slots_, picks_);
}

}  // namespace brood::detail
