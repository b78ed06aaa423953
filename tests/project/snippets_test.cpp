#include <filesystem>

#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

std::string without_indents(std::string_view text) {
  return fmt::format("{}", fmt::join(detail::split(text, "\n"), "\n"));
}

TEST_CASE("Each snippet in the docs stands in the file that it names", "[project]") {
  constexpr std::string_view kMark = "<!-- from ";
  int snippets = 0;
  for (const auto& page : std::filesystem::directory_iterator(source_folder() / "docs")) {
    const std::string text = detail::read_file(page.path());
    for (std::size_t at = text.find(kMark); at != std::string::npos;
         at = text.find(kMark, at), ++snippets) {
      at += kMark.size();
      const std::string file = text.substr(at, text.find(' ', at) - at);
      const std::size_t begin = text.find('\n', text.find("```", at));
      const std::string snippet = text.substr(begin, text.find("```", begin) - begin);
      CHECK_THAT(without_indents(detail::read_file(source_folder() / file)),
                 mentions(without_indents(snippet)));
    }
  }
  CHECK(snippets > 0);
}

}  // namespace
}  // namespace brood::test
