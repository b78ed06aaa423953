// The file is an 8-byte signature, a 32-bit format version, and one Zstandard frame with its
// checksum. The frame holds sections, each a name and a body that start with their 64-bit length.
#include <brood/archive.hpp>

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>

#include <brood/internal/files.hpp>

namespace brood {
namespace {

static_assert(std::endian::native == std::endian::little, "archives hold little-endian numbers");

constexpr std::string_view kSignature{"BROOD\r\n\x1A", 8};

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

using Sink = std::function<void(std::string_view)>;

class Compressor {
 public:
  explicit Compressor(Sink sink) : sink_(std::move(sink)) {
    check(ZSTD_CCtx_setParameter(stream_.get(), ZSTD_c_compressionLevel, 1));
    check(ZSTD_CCtx_setParameter(stream_.get(), ZSTD_c_checksumFlag, 1));
  }

  void write_sized(std::span<const std::byte> bytes) {
    const std::uint64_t size = bytes.size();
    feed({&size, sizeof size, 0}, ZSTD_e_continue);
    feed({bytes.data(), bytes.size(), 0}, ZSTD_e_continue);
  }
  void finish() { feed({nullptr, 0, 0}, ZSTD_e_end); }

 private:
  static std::size_t check(std::size_t status) {
    if (ZSTD_isError(status) == 0) return status;
    throw Error(fmt::format("compression failed: {}", ZSTD_getErrorName(status)));
  }

  void feed(ZSTD_inBuffer input, ZSTD_EndDirective mode) {
    for (bool more = true; more;) {
      ZSTD_outBuffer output{chunk_.data(), chunk_.size(), 0};
      const std::size_t pending = check(ZSTD_compressStream2(stream_.get(), &output, &input, mode));
      sink_({chunk_.data(), output.pos});
      more = mode == ZSTD_e_end ? pending > 0 : input.pos < input.size;
    }
  }

  Sink sink_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> stream_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string chunk_ = std::string(ZSTD_CStreamOutSize(), '\0');
};

/// Every fault is thrown as InputError with the bare reason.
class Decompressor {
 public:
  explicit Decompressor(std::string_view frame) : input_{frame.data(), frame.size(), 0} {}

  /// Nothing if the frame ended here, with the right checksum.
  std::optional<std::vector<std::byte>> read_sized() {
    std::uint64_t size = 0;
    const std::size_t got = read(&size, sizeof size);
    if (got == 0) return std::nullopt;
    if (got < sizeof size) throw InputError("it ends early");
    // A damaged length must not decide how much is allocated, so the room grows with the data.
    std::vector<std::byte> bytes;
    while (bytes.size() < size) {
      const std::size_t before = bytes.size();
      const std::size_t more = std::min(size - before, std::max<std::size_t>(before, 1U << 20U));
      bytes.resize(before + more);
      if (read(&bytes[before], more) < more) throw InputError("it ends early");
    }
    return bytes;
  }

 private:
  std::size_t read(void* to, std::size_t bytes) {
    ZSTD_outBuffer output{to, bytes, 0};
    while (output.pos < output.size && !ended_) {
      const std::size_t moved = output.pos + input_.pos;
      const std::size_t status = ZSTD_decompressStream(stream_.get(), &output, &input_);
      if (ZSTD_isError(status) != 0) throw InputError(ZSTD_getErrorName(status));
      ended_ = status == 0;
      if (!ended_ && output.pos + input_.pos == moved) throw InputError("it ends early");
      if (ended_ && input_.pos < input_.size) throw InputError("it has bytes after its end");
    }
    return output.pos;
  }

  ZSTD_inBuffer input_;
  bool ended_ = false;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

void Archive::pour(const Sink& sink) const {
  sink(kSignature);
  sink(bytes_of(version_));
  Compressor compressor(sink);
  for (const auto& [name, body] : sections_) {
    compressor.write_sized(std::as_bytes(std::span(name)));
    compressor.write_sized(body);
  }
  compressor.finish();
}

void Archive::write(const std::filesystem::path& file) const {
  detail::Replacement replacement(file);
  pour([&replacement](std::string_view bytes) { replacement.write(bytes); });
  replacement.commit();
}

std::string Archive::to_bytes() const {
  std::string content;
  pour([&content](std::string_view bytes) { content += bytes; });
  return content;
}

Archive Archive::read(const std::filesystem::path& file) {
  return from_bytes(detail::read_file(file), file.string());
}

Archive Archive::from_bytes(std::string_view content, const std::string& name) {
  const std::size_t header = kSignature.size() + sizeof kVersion;
  if (content.size() < header || !content.starts_with(kSignature)) {
    throw InputError(fmt::format("{} is damaged, or is not a file of Brood's", name));
  }
  std::uint32_t format = 0;
  std::memcpy(&format, &content[kSignature.size()], sizeof format);
  if (format < 1 || format > kVersion) {
    throw InputError(fmt::format(
        "{} has format version {}, but this release reads up to {}: it is damaged or from a later "
        "one",
        name, format, kVersion));
  }

  Archive archive;
  archive.version_ = format;
  try {
    Decompressor decompressor(content.substr(header));
    while (const auto title = decompressor.read_sized()) {
      auto body = decompressor.read_sized();
      if (!body) throw InputError("it ends early");
      const std::string key(reinterpret_cast<const char*>(title->data()), title->size());
      archive.sections_[key] = std::move(*body);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is damaged: {}", name, error.what()));
  }
  return archive;
}

void Archive::put_texts(std::string_view name, std::span<const std::string> texts) {
  put<std::uint64_t>(name, texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) put(fmt::format("{}.{}", name, i), texts[i]);
}

std::vector<std::string> Archive::texts(std::string_view name) const {
  std::vector<std::string> all;
  for (const auto count = get<std::uint64_t>(name); all.size() < count;)
    all.push_back(text(fmt::format("{}.{}", name, all.size())));
  return all;
}

std::span<const std::byte> Archive::section(std::string_view name, std::size_t item_bytes,
                                            std::size_t count) const {
  const auto found = sections_.find(name);
  if (found == sections_.end()) throw InputError(fmt::format("the saved run has no {}", name));
  const std::size_t bytes = found->second.size();
  if (count == std::dynamic_extent ? bytes % item_bytes != 0 : bytes != count * item_bytes) {
    throw InputError(fmt::format("the saved {} has a size that does not fit these settings", name));
  }
  return found->second;
}

}  // namespace brood
