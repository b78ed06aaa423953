#pragma once

#include <any>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include <brood/error.hpp>
#include <brood/variables.hpp>

namespace brood {

class Context;

/// A description of genomes, such as Programs. A genome is an array of genes(), and check() throws
/// InputError unless it belongs to the space.
template <class S>
concept GenomeSpace = std::is_trivially_copyable_v<S> &&
                      requires(const S space, std::span<const typename S::Gene> genome) {
                        { S::kName } -> std::convertible_to<std::string_view>;
                        { space.genes() } -> std::convertible_to<std::size_t>;
                        space.check(genome);
                      };

/// Any GenomeSpace, or Variables. Operators are chosen by its name. If its optional alias() gives a
/// space with the same genomes, that one's operators and strategies work too.
class Space {
 public:
  Space() = default;
  template <GenomeSpace S>
  Space(const S& space)  // NOLINT(google-explicit-constructor): type erasure
      : space_(space),
        name_(S::kName),
        gene_(&typeid(typename S::Gene)),
        gene_bytes_(sizeof(typename S::Gene)),
        genome_bytes_(space.genes() * sizeof(typename S::Gene)),
        check_([](const Space& self, const std::byte* genome) {
          const S& typed = self.as<S>();
          typed.check({reinterpret_cast<const typename S::Gene*>(genome), typed.genes()});
        }) {
    if constexpr (requires { space.check(); }) space.check();
    if constexpr (requires { space.alias(); }) {
      if (const auto other = space.alias()) alias_ = std::make_shared<const Space>(*other);
    }
  }

  /// Reals, with the variables' bounds and kinds. Throws InputError for one that is not valid.
  Space(Variables variables);  // NOLINT(google-explicit-constructor): as any other space

  /// Empty unless it was made of them.
  [[nodiscard]] std::span<const Variable> variables() const;
  /// The same space, with its variables' bounds where that context's kernels can read them.
  [[nodiscard]] Space on(Context& context) const;

  [[nodiscard]] std::string_view name() const { return name_; }
  /// Whether as() would give the space of that name.
  [[nodiscard]] bool is(std::string_view name) const {
    return name == name_ || (alias_ && alias_->is(name));
  }
  template <class Gene>
  [[nodiscard]] bool has_genes_of() const {
    return *gene_ == typeid(Gene) || (alias_ && alias_->has_genes_of<Gene>());
  }
  [[nodiscard]] std::size_t gene_bytes() const { return gene_bytes_; }
  [[nodiscard]] std::size_t genome_bytes() const { return genome_bytes_; }

  template <GenomeSpace S>
  [[nodiscard]] const S& as() const {
    if (const S* typed = std::any_cast<S>(&space_)) return *typed;
    if (alias_) return alias_->as<S>();
    throw Error("the genomes are " + std::string(name_) + ", not " + std::string(S::kName));
  }

  /// Throws InputError unless `genome`, in host memory, belongs to the space.
  void check(std::span<const std::byte> genome) const {
    if (genome.size() != genome_bytes_) throw InputError("a genome has the wrong size");
    check_(*this, genome.data());
  }

 private:
  struct Named;
  Space(Variables variables, Context* context);

  std::any space_;
  std::shared_ptr<const Named> named_;
  std::shared_ptr<const Space> alias_;
  std::string_view name_;
  const std::type_info* gene_ = &typeid(void);
  std::size_t gene_bytes_ = 0;
  std::size_t genome_bytes_ = 0;
  void (*check_)(const Space&, const std::byte*) = nullptr;
};

}  // namespace brood
