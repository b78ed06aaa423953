// Includes point one way between the folders, and only at public headers.
#include <fstream>
#include <map>
#include <set>

#include <brood/internal/files.hpp>
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

namespace fs = std::filesystem;

/// Whose public headers each folder may include, besides its own.
const std::map<std::string, std::set<std::string>> kMayInclude{
    {"framework", {}},
    {"operators", {"framework"}},
    {"evaluators", {"framework"}},
    {"problems", {"framework", "evaluators"}},
    {"experiment", {"framework"}},
    {"cli", {"framework", "experiment", "operators", "problems"}},
    {"python", {"framework", "experiment", "operators", "evaluators", "problems"}}};

/// The folder that publishes `header`; empty if none does.
std::string publisher_of(const std::string& header) {
  for (const auto& [folder, others] : kMayInclude) {
    const fs::path path = source_folder() / folder / "include" / header;
    if (fs::exists(path) || fs::exists(path.string() + ".in")) return folder;
  }
  return {};
}

bool may_include(const std::string& folder, const fs::path& file, const std::string& header,
                 bool quoted) {
  if (header.find("..") != std::string::npos) return false;
  if (quoted)
    return fs::exists(file.parent_path() / header) ||
           fs::exists(source_folder() / folder / "src" / header);
  if (!header.starts_with("brood/")) return !kMayInclude.contains(*fs::path(header).begin());
  const std::string publisher = publisher_of(header);
  if (publisher == folder) return true;
  // The command line sees problems and operators only through the headers that register them.
  if (folder == "cli" && publisher != "framework" && publisher != "experiment" &&
      header != "brood/" + publisher + ".hpp")
    return false;
  return kMayInclude.at(folder).contains(publisher);
}

TEST_CASE("Each folder includes only what it may", "[project]") {
  constexpr std::string_view kDirective = "#include ";
  for (const auto& allowed : kMayInclude) {
    const std::string& folder = allowed.first;
    int includes = 0;
    for (const fs::directory_entry& file :
         fs::recursive_directory_iterator(source_folder() / folder)) {
      if (!file.is_regular_file()) continue;
      std::ifstream stream(file.path());
      for (std::string line; std::getline(stream, line);) {
        if (!line.starts_with(kDirective)) continue;
        const std::size_t start = kDirective.size() + 1;
        const std::string header = line.substr(start, line.find_first_of("\">", start) - start);
        CAPTURE(file.path(), line);
        CHECK(may_include(folder, file.path(), header, line[start - 1] == '"'));
        ++includes;
      }
    }
    CHECK(includes > 0);
  }
}

/// Adds `header`, and all of Brood's that it includes.
void follow(const std::string& header, std::set<std::string>& reached) {
  constexpr std::string_view kDirective = "#include <brood/";
  if (!reached.insert(header).second) return;
  std::ifstream stream(source_folder() / publisher_of(header) / "include" / header);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(kDirective)) continue;
    const std::size_t start = line.find('<') + 1;
    follow(line.substr(start, line.find('>') - start), reached);
  }
}

TEST_CASE("The installed headers are the public ones, and what they include", "[project]") {
  std::set<std::string> installed;
  std::set<std::string> reached;
  for (const auto& [folder, others] : kMayInclude) {
    const fs::path root = source_folder() / folder / "include";
    if (!fs::exists(root)) continue;
    for (const fs::path& file : fs::recursive_directory_iterator(root)) {
      const std::string header =
          (file.extension() == ".in" ? fs::path(file).replace_extension() : file)
              .lexically_relative(root);
      if (!fs::is_regular_file(file) || header.starts_with("brood/internal/")) continue;
      installed.insert(header);
      if (!header.starts_with("brood/detail/")) follow(header, reached);
    }
  }
  CHECK(installed.contains("brood/run.hpp"));
  CHECK(installed == reached);
}

TEST_CASE("The experiment layer never prints, exits or handles a signal", "[project]") {
  int files = 0;
  for (const fs::directory_entry& file :
       fs::recursive_directory_iterator(source_folder() / "experiment")) {
    if (!file.is_regular_file()) continue;
    const std::string text = detail::read_file(file.path());
    for (const char* call : {"fmt::print", "printf", "fputs(", " puts(", "<iostream>", "<csignal>",
                             "exit(", "abort(", "fork(", "argv"}) {
      CAPTURE(file.path(), call);
      CHECK(text.find(call) == std::string::npos);
    }
    ++files;
  }
  CHECK(files > 0);
}

}  // namespace
}  // namespace brood::test
