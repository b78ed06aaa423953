#include "decimal_marks.hpp"

namespace brood::detail {

void DecimalMarks::observe(std::size_t column, std::string_view cell) {
  Evidence& evidence = columns_[column];
  const auto numeral = scan_numeral(cell);
  if (!numeral) {
    evidence.text = evidence.text || !means_gap(cell);
  } else if (numeral->mark != 0 && !numeral->ambiguous) {
    if (evidence.first_mark == 0) evidence.first_mark = numeral->mark;
    if (evidence.first_mark != numeral->mark) evidence.both_marks = true;
  }
}

void DecimalMarks::conclude(MarksInUse precedent) {
  for (const Evidence& evidence : columns_) {
    // Such a column says nothing about the others.
    if (evidence.text || evidence.both_marks) continue;
    in_use_.points = in_use_.points || evidence.first_mark == '.';
    in_use_.commas = in_use_.commas || evidence.first_mark == ',';
  }
  if (in_use_.points || in_use_.commas) return;
  in_use_ = {precedent.points, precedent.commas && delimiter_ != ','};
}

std::optional<Numeral> DecimalMarks::settle(std::size_t column, const Numeral& numeral) const {
  if (const char own = shown_by(column); own != 0)
    return own == numeral.mark ? numeral : as_thousands(numeral);

  // Commas between cells go with decimal points, and semicolons with decimal commas.
  const bool customary = delimiter_ == (numeral.mark == '.' ? ',' : ';');
  const bool for_decimals = numeral.mark == '.' ? in_use_.points : in_use_.commas;
  const bool for_thousands = numeral.mark == '.' ? in_use_.commas : in_use_.points;
  if (for_decimals && (!for_thousands || customary)) return numeral;
  if (for_thousands && !for_decimals && !customary) return as_thousands(numeral);
  // Nothing in such a file hints at a decimal comma.
  if (!for_thousands && numeral.mark == '.' && delimiter_ != ';') return numeral;
  return std::nullopt;
}

}  // namespace brood::detail
