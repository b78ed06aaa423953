#include <brood/source.hpp>

#include <fmt/format.h>

#include <brood/error.hpp>
#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

namespace brood {

std::string Source::text(std::size_t limit) const {
  if (!input_) return detail::read_text(path_, limit);
  std::string content = input_->text();
  if (content.size() <= limit) return content;
  throw InputError(fmt::format("{} is larger than the limit of {}", path_.string(),
                               detail::format_bytes(static_cast<double>(limit))));
}

const std::filesystem::path& Source::file() const {
  detail::require(!input_, "this option takes a file, and no data in memory");
  return path_;
}

}  // namespace brood
