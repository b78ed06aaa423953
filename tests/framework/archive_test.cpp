#include <algorithm>
#include <numeric>
#include <optional>

#include <brood/archive.hpp>
#include <brood/portable.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

Archive example() {
  std::vector<std::uint32_t> numbers(50);
  std::iota(numbers.begin(), numbers.end(), 1'000'000);
  Archive archive;
  archive.put("numbers", std::span(numbers));
  archive.put("pi", 3.25);
  archive.put("name", "brood");
  archive.put("nothing", "");
  return archive;
}

bool is_example(const Archive& archive) {
  return std::ranges::equal(archive.array<std::uint32_t>("numbers"),
                            example().array<std::uint32_t>("numbers")) &&
         archive.get<double>("pi") == 3.25 && archive.text("name") == "brood" &&
         archive.text("nothing").empty();
}

struct SavedExample {
  SavedExample() {
    example().write(sandbox / "good");
    bytes = sandbox.read("good");
  }
  [[nodiscard]] Archive read(std::string_view content) const {
    return Archive::read(sandbox.write("other", content));
  }

  Sandbox sandbox;
  std::string bytes;
};

TEST_CASE_METHOD(SavedExample, "An archive gives back what was put in, and nothing else",
                 "[framework]") {
  const Archive archive = read(bytes);
  CHECK(is_example(archive));
  CHECK_REFUSED("has no tau", archive.get<double>("tau"));
  CHECK_REFUSED("size", archive.get<float>("pi"));
  CHECK_REFUSED("size", archive.array<std::uint32_t>("name"));
  CHECK_REFUSED("absent", Archive::read(sandbox / "absent"));
}

TEST_CASE_METHOD(SavedExample, "An archive that is cut short or goes on is refused",
                 "[framework]") {
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    CAPTURE(length);
    CHECK_REFUSED("damaged", read(bytes.substr(0, length)));
  }
  CHECK_REFUSED("damaged", read(bytes + '\0'));
}

TEST_CASE_METHOD(SavedExample, "No flipped bit changes what an archive says", "[framework]") {
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    CAPTURE(bit);
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    // A few bits of a Zstandard frame, such as its window size, have no say in the content.
    std::optional<Archive> archive;
    const std::string message = refusal([&] { archive = read(flipped); });
    CHECK((archive ? is_example(*archive) : message.find("damaged") != std::string::npos));
  }
}

TEST_CASE_METHOD(SavedExample, "An archive from a later release is refused", "[framework]") {
  constexpr std::size_t kVersionByte = 8;
  ++bytes[kVersionByte];
  CHECK_REFUSED("later", read(bytes));
}

TEST_CASE_METHOD(SavedExample, "A failed write leaves the earlier archive", "[framework]") {
  std::filesystem::create_directory(sandbox / "good.partial");
  CHECK_THROWS_AS(Archive().write(sandbox / "good"), Error);
  CHECK(sandbox.read("good") == bytes);
}

TEST_CASE("Megabytes of device memory pass through an archive", "[framework][device]") {
  std::vector<std::uint64_t> values(400'001);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = detail::mix(i);
  const Sandbox sandbox;
  Archive archive;
  archive.put("values", device(), Buffer<std::uint64_t>(device(), values).span());
  archive.write(sandbox / "large");

  Buffer<std::uint64_t> restored(device(), values.size());
  Archive::read(sandbox / "large").get("values", device(), restored.span());
  CHECK((restored.download() == values));
}

}  // namespace
}  // namespace brood::test
