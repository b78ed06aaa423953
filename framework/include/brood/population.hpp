#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/archive.hpp>
#include <brood/buffer.hpp>
#include <brood/ordering.hpp>
#include <brood/space.hpp>

namespace brood {

/// Something that a problem keeps for each individual between evaluations, such as what it learnt.
struct StateColumn {
  std::string name;
  std::size_t bytes = 0;
  /// Whether a child starts with its first parent's state, or with zeros.
  bool inherited = true;
  /// Whether a champion needs it, or only further training does.
  bool in_champion = true;
};

/// What a population holds for each individual.
struct Layout {
  Space space;
  Ordering ordering{};
  /// 32-bit words with a bit for each fitness case, set if the individual failed it.
  std::uint32_t miss_words = 0;
  /// If not 0, each run of this many individuals is scored on cases of its own, so fitness
  /// compares only within that cohort.
  std::uint32_t cohort = 0;
  std::vector<StateColumn> state{};

  [[nodiscard]] std::size_t bytes_per_individual() const;
  /// The same, with no room in the state columns that a champion does not need.
  [[nodiscard]] Layout of_champion() const;
};

/// Individuals as columns of fixed stride, in the memory of a context's device.
class Population {
 public:
  Population() = default;
  Population(Context& context, Layout layout, std::size_t size);
  Population(Population&&) = default;
  Population& operator=(Population&&) = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Ordering& ordering() const { return layout_.ordering; }
  [[nodiscard]] Context& context() const { return *context_; }

  // Like a span's, a population's constness does not reach what it holds.

  /// `Gene` is the space's, or std::byte. Throws InputError for a type of another size.
  template <class Gene>
  [[nodiscard]] Rows<Gene> genomes() const {
    if (sizeof(Gene) > 1 && sizeof(Gene) != layout_.space.gene_bytes()) refuse_gene(sizeof(Gene));
    return column<Gene>(kGenome);
  }
  /// The values that the ordering describes, in the problem's own units and direction.
  [[nodiscard]] Rows<double> fitness() const { return column<double>(kFitness); }
  /// What parsimony counts, such as a program's nodes. Zero where the problem has no such measure.
  [[nodiscard]] std::span<std::uint32_t> sizes() const {
    return column<std::uint32_t>(kSize).flat();
  }
  [[nodiscard]] Rows<std::uint32_t> misses() const { return column<std::uint32_t>(kMisses); }
  /// The column that `layout().state[index]` describes.
  template <class T>
  [[nodiscard]] Rows<T> state(std::size_t index) const {
    return column<T>(kFirstState + index);
  }

  /// Keeps the genomes' memory allocated past this population's life. The context must outlive it.
  [[nodiscard]] std::shared_ptr<const void> retain_genomes() const {
    return columns_.at(kGenome).memory;
  }

  /// Hides the individuals from `size` on, or shows them again. Nothing is allocated or changed.
  void resize(std::size_t size);

  /// Makes individual `first + i` a whole copy of `source[i]`.
  void copy(std::size_t first, const Population& source);
  /// Makes individual `first + i` a whole copy of `source[picks[i]]`. `picks` is on the device.
  void gather(std::size_t first, const Population& source, std::span<const std::uint32_t> picks);
  /// Makes individual `places[i]` a whole copy of `source[i]`. `places` is on the device.
  void scatter(std::span<const std::uint32_t> places, const Population& source) const;
  /// Gives individual `first + i` the state that a child of `source[parents[i]]` starts with.
  void inherit(std::size_t first, const Population& source, std::span<const std::uint32_t> parents);

  /// Of each individual, on the host.
  [[nodiscard]] std::vector<Quality> qualities() const;
  /// A hash of all genomes and fitness values, for comparing runs.
  [[nodiscard]] std::uint64_t digest() const;

  void save(Archive& archive, std::string_view name) const;
  /// Throws InputError unless the archive holds a population of this layout and size.
  void load(const Archive& archive, std::string_view name);
  /// How many individuals save() put there.
  static std::size_t saved_size(const Archive& archive, std::string_view name);

 private:
  enum : std::uint8_t { kGenome, kFitness, kSize, kMisses, kFirstState };
  struct Column {
    std::string name;
    std::shared_ptr<Buffer<std::byte>> memory;
    Rows<std::byte> rows;
  };

  [[noreturn]] void refuse_gene(std::size_t bytes) const;

  template <class T>
  [[nodiscard]] Rows<T> column(std::size_t index) const {
    const Rows<std::byte> bytes = columns_.at(index).rows;
    return {reinterpret_cast<T*>(bytes.data), bytes.count, bytes.width / sizeof(T)};
  }

  Context* context_ = nullptr;
  Layout layout_;
  std::size_t size_ = 0;
  std::vector<Column> columns_;
};

}  // namespace brood
