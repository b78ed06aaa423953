// The cache has two files for a source. KEY.headers lists the user's headers that it included last
// time, where KEY stands for the source, the compiler and the flags. The library's name stands for
// KEY and what those headers hold.
#include <brood/internal/plugin_compiler.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <regex>
#include <vector>

#include <brood/detail/abi.hpp>
#include <brood/internal/files.hpp>
#include <brood/internal/text.hpp>

#include "command.hpp"

namespace brood::detail {
namespace compiler {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

fs::path own_folder(const char* variable, const char* usual, const char* name) {
  const std::optional<fs::path> folder = user_folder(variable, usual);
  if (!folder) throw InputError(fmt::format("compiling a plugin needs HOME or {}", variable));
  fs::create_directories(*folder / name);
  return *folder / name;
}

/// A new folder, which goes with this object.
struct Scratch {
  explicit Scratch(const fs::path& parent) {
    std::string name = parent / "build-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot write to " + parent.string());
    path = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

/// Changes when the file is replaced.
std::string stamp(const fs::path& file) {
  return fmt::format("{} {}\n", file.string(),
                     fs::last_write_time(file).time_since_epoch().count());
}

/// The prerequisites of a Makefile's rule, a line each.
std::string prerequisites(const std::string& rule) {
  const std::regex word(R"((\\[ #]|\\[^\n]|[^\s\\])+)");
  const std::regex escape(R"(\\([ #])|\$(\$))");
  const std::string list = rule.substr(rule.find(':') + 1);
  std::string lines;
  for (std::sregex_iterator it(list.begin(), list.end(), word), end; it != end; ++it)
    lines += std::regex_replace(it->str(), escape, "$1$2") + '\n';
  return lines;
}

class Build {
 public:
  Build(fs::path source, const ShouldStop& stop) : source_(std::move(source)), stop_(&stop) {
    Dl_info framework{};
    dladdr(reinterpret_cast<void*>(&plugin_source), &framework);
    libraries_ = fs::canonical(framework.dli_fname).parent_path();
    const std::string recipe = read_file(libraries_ / "brood-plugin.txt");
    for (const std::string_view line : split(recipe, "\n"))
      recipe_[std::string(line.substr(0, line.find(' ')))].emplace_back(
          line.substr(line.find(' ') + 1));

    const std::optional<fs::path> cxx = program("CXX", {"c++", "g++", "clang++"});
    require(cxx.has_value(), "a plugin's source needs a C++20 compiler: install g++, or set CXX");
    cxx_ = cxx.value_or("");
    if (recipe_.contains("nvcc")) nvcc_ = program("CUDACXX", {"nvcc", "/usr/local/cuda/bin/nvcc"});
    std::string all = BROOD_ABI + recipe + stamp(cxx_) + (nvcc_ ? stamp(*nvcc_) : "");
    for (const std::string& library : recipe_["library"]) all += stamp(libraries_ / library);
    key_ = checksum_name(all + source_.string() + '\n' + read_file(source_));
  }

  fs::path library() {
    const fs::path list = cache_ / (key_ + ".headers");
    if (fs::exists(list)) {
      if (fs::path known = name_with(read_file(list)); fs::exists(known)) return known;
    }
    const Scratch scratch(cache_);
    compile(scratch.path);
    link(scratch.path);
    const std::string headers = prerequisites(read_file(scratch.path / "rule"));
    fs::path made = name_with(headers);
    // Processes that build it at once each bring whole files.
    replace_file(scratch.path / "headers", headers);
    fs::rename(scratch.path / "library", made);
    fs::rename(scratch.path / "headers", list);
    return made;
  }

 private:
  static std::optional<fs::path> program(const char* variable, const Words& usual) {
    const char* named = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    for (const std::string& name : named != nullptr ? Words{named} : usual) {
      if (auto found = find_program(name)) return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] fs::path name_with(const std::string& headers) const {
    std::string all = key_;
    for (const fs::path header : split(headers, "\n"))
      all += fs::exists(header) ? checksum_name(read_file(header)) : "missing";
    return cache_ / (checksum_name(all) + ".so");
  }

  void run(const Words& words, const fs::path& scratch) const {
    constexpr std::size_t kMaxShown = 20'000;
    if (run_program(words, scratch / "log", *stop_)) return;
    throw InputError(fmt::format("{} does not compile:\n{}", source_.string(),
                                 trim(read_file(scratch / "log").substr(0, kMaxShown))));
  }

  /// Kernels of another major version would not register with Brood's CUDA runtime.
  bool has_fitting_nvcc(const fs::path& scratch) {
    return nvcc_ && run_program({*nvcc_, "--version"}, scratch / "log", *stop_) &&
           read_file(scratch / "log").find("release " + recipe_["cuda"].at(0) + '.') !=
               std::string::npos;
  }

  void compile(const fs::path& scratch) {
    const bool cuda = has_fitting_nvcc(scratch);
    Words words = recipe_[cuda ? "nvcc" : "cxx"];
    words.insert(words.begin(), cuda ? nvcc_.value_or("") : cxx_);
    for (const std::string& folder : recipe_["include"])
      words.insert(words.end(), {"-isystem", libraries_ / folder});
    words.insert(words.end(), {"-MMD", "-MT", "object", "-MF", scratch / "rule", "-c", source_,
                               "-o", scratch / "object.o"});
    run(words, scratch);
  }

  void link(const fs::path& scratch) {
    Words words = recipe_["link"];
    words.insert(words.begin(), {cxx_, "-o", scratch / "library", scratch / "object.o"});
    for (const std::string& library : recipe_["library"]) words.push_back(libraries_ / library);
    run(words, scratch);
  }

  fs::path source_;
  const ShouldStop* stop_;
  fs::path cache_ = own_folder("XDG_CACHE_HOME", ".cache", "plugins");
  fs::path libraries_;
  std::map<std::string, Words> recipe_;
  fs::path cxx_;
  std::optional<fs::path> nvcc_;
  std::string key_;
};

}  // namespace compiler

std::filesystem::path plugin_library(const std::filesystem::path& file, const ShouldStop& stop) {
  const std::filesystem::path type = file.extension();
  if (type != ".cpp" && type != ".cc" && type != ".cxx" && type != ".cu") return file;
  return compiler::Build(std::filesystem::weakly_canonical(std::filesystem::absolute(file)), stop)
      .library();
}

std::filesystem::path plugin_source(std::string_view text) {
  const auto folder = compiler::own_folder("XDG_DATA_HOME", ".local/share", "plugins");
  std::filesystem::path file = folder / (checksum_name(text) + ".cpp");
  if (std::filesystem::exists(file) && read_file(file) == text) return file;
  const compiler::Scratch scratch(folder);
  replace_file(scratch.path / "source", text);
  std::filesystem::rename(scratch.path / "source", file);
  return file;
}

}  // namespace brood::detail
