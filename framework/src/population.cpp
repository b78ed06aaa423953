#include <brood/population.hpp>

#include <utility>

#include <brood/internal/row_copies.hpp>
#include <brood/internal/text.hpp>
#include <brood/launch.hpp>
#include <brood/options.hpp>
#include <brood/vectors.hpp>

#include "hash_bytes.hpp"

namespace brood {
namespace {

constexpr const char* kSizeName = "size";

std::string section_name(std::string_view population, const std::string& column) {
  return std::string(population) + "." + column;
}

std::vector<std::byte> saved_genomes(const Archive& archive, const std::string& section,
                                     const Space& space) {
  std::span<const std::byte> bytes = archive.array<std::byte>(section);
  std::vector<double> widened;
  // Version 1 held reals as floats.
  if (archive.version() == 1 && space.name() == Reals::kName) {
    for (const float gene : archive.array<float>(section))
      widened.push_back(detail::as_written(gene));
    bytes = std::as_bytes(std::span(widened));
  }
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::size_t Layout::bytes_per_individual() const {
  std::size_t bytes = space.genome_bytes() + ordering.width() * sizeof(double) +
                      (1 + miss_words) * sizeof(std::uint32_t);
  for (const StateColumn& column : state) bytes += column.bytes;
  return bytes;
}

Layout Layout::of_champion() const {
  Layout lean = *this;
  for (StateColumn& column : lean.state) {
    if (!column.in_champion) column.bytes = 0;
  }
  return lean;
}

Population::Population(Context& context, Layout layout, std::size_t size)
    : context_(&context), layout_(std::move(layout)), size_(size) {
  const auto add = [&](std::string name, std::size_t width) {
    auto memory = std::make_shared<Buffer<std::byte>>(context, size * width);
    const Rows<std::byte> rows{memory->span().data(), size, width};
    columns_.push_back({std::move(name), std::move(memory), rows});
  };
  add("genome", layout_.space.genome_bytes());
  add("fitness", layout_.ordering.width() * sizeof(double));
  add(kSizeName, sizeof(std::uint32_t));
  add("misses", layout_.miss_words * sizeof(std::uint32_t));
  for (const StateColumn& column : layout_.state) add("state." + column.name, column.bytes);
}

void Population::resize(std::size_t size) {
  if (size * sizeof(std::uint32_t) > columns_.at(kSize).memory->size()) {
    throw Error("a population cannot grow past the size that it was made with");
  }
  size_ = size;
  for (Column& column : columns_) column.rows.count = size;
}

void Population::copy(std::size_t first, const Population& source) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::span<const std::byte> from = source.columns_[i].rows.flat();
    detail::Engine::backend(*context_).copy(columns_[i].rows[first].data(), from.data(),
                                            from.size());
  }
}

void Population::gather(std::size_t first, const Population& source,
                        std::span<const std::uint32_t> picks) {
  detail::RowCopies copies(*context_, picks.size(), {}, picks);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    copies.add(columns_[i].rows.slice(first, picks.size()), source.columns_[i].rows);
  }
  copies.launch();
}

void Population::scatter(std::span<const std::uint32_t> places, const Population& source) const {
  detail::RowCopies copies(*context_, places.size(), places, {});
  for (std::size_t i = 0; i < columns_.size(); ++i)
    copies.add(columns_[i].rows, source.columns_[i].rows);
  copies.launch();
}

void Population::inherit(std::size_t first, const Population& source,
                         std::span<const std::uint32_t> parents) {
  detail::RowCopies copies(*context_, parents.size(), {}, parents);
  for (std::size_t i = 0; i < layout_.state.size(); ++i) {
    copies.add(state<std::byte>(i).slice(first, parents.size()),
               layout_.state[i].inherited ? source.state<std::byte>(i) : Rows<std::byte>());
  }
  copies.launch();
}

std::vector<Quality> Population::qualities() const {
  const std::vector<double> values = download(*context_, fitness().flat());
  std::vector<Quality> all;
  all.reserve(size_);
  for (const std::uint32_t size : download(*context_, sizes()))
    all.push_back(
        {ordering().merit(rows(std::span(values), ordering().width())[all.size()]), size});
  return all;
}

std::uint64_t Population::digest() const {
  Buffer<std::uint64_t> total(*context_, 1);
  std::uint64_t* sum = total.span().data();
  const Rows<std::byte> genomes = columns_[kGenome].rows;
  const Rows<std::byte> fitness = columns_[kFitness].rows;
  for_each_team(*context_, size_, [=] BROOD_HD(Team team, std::size_t i) {
    const std::uint64_t hash =
        detail::mix(detail::mix(i + 1) + detail::hash_bytes(team, genomes[i]));
    const std::uint64_t term = detail::mix(hash + detail::hash_bytes(team, fitness[i]));
    if (team.rank() == 0) detail::atomic_add(*sum, term);
  });
  return total.download().front();
}

void Population::save(Archive& archive, std::string_view name) const {
  for (const Column& column : columns_) {
    if (column.rows.width == 0) continue;
    archive.put(section_name(name, column.name), *context_, column.rows.flat());
  }
}

std::size_t Population::saved_size(const Archive& archive, std::string_view name) {
  return archive.array<std::uint32_t>(section_name(name, kSizeName)).size();
}

void Population::load(const Archive& archive, std::string_view name) {
  const std::vector<std::byte> genomes =
      saved_genomes(archive, section_name(name, columns_[kGenome].name), layout_.space);
  if (genomes.size() != columns_[kGenome].rows.flat().size()) {
    throw InputError("the saved " + std::string(name) +
                     " has a size that does not fit these settings");
  }
  // Kernels trust their genomes, so none reaches them unchecked.
  for (std::size_t i = 0; i < size_; ++i)
    layout_.space.check(rows(std::span(genomes), layout_.space.genome_bytes())[i]);
  brood::copy(*context_, columns_[kGenome].rows.flat(), genomes);
  for (const Column& column : std::span(columns_).subspan(kFitness)) {
    if (column.rows.width == 0) continue;
    archive.get(section_name(name, column.name), *context_, column.rows.flat());
  }
}

void Population::refuse_gene(std::size_t bytes) const {
  throw InputError("a gene of " + std::string(layout_.space.name()) + " has " +
                   std::to_string(layout_.space.gene_bytes()) + " bytes, not " +
                   std::to_string(bytes) + ": those of Reals are doubles, and of Floats floats");
}

}  // namespace brood
