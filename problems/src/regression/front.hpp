#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "forms.hpp"

namespace brood::detail {

/// The best formula of each size, and the shortest exact one.
class Front {
 public:
  /// Its forms are scored on `samples`.
  Front(Context& context, const FormulaRules& rules, const Samples& samples)
      : context_(&context), rules_(&rules), samples_(samples) {}

  /// Enters what `forms` makes of each item, on all threads.
  template <class Item, class Forms>
  void add(const std::vector<Item>& items, const Forms& forms) {
    std::vector<std::vector<Form>> made(items.size());
    Engine::parallel_for(*context_, items.size(), 1, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) made[i] = forms(items[i]);
    });
    for (std::vector<Form>& some : made) {
      for (Form& form : some) enter(std::move(form));
    }
  }

  /// Each is larger and better than the one before.
  [[nodiscard]] std::vector<Form> forms() const;
  /// The same, with their description lengths.
  std::vector<Form> measured();
  /// Empties it, so that the `next` rows can judge them.
  std::vector<Form> take(const Samples& next);

  /// Chooses an exact formula, or else the smallest that is right to the table's digits, or within
  /// the tolerance. Failing those, it takes the shortest description, or with a `linear` model the
  /// plainest_good().
  [[nodiscard]] std::size_t choice(const std::vector<Form>& forms,
                                   std::optional<std::size_t> linear = {}) const;

 private:
  /// The smallest that clearly beats the linear model, and is not clearly beaten by the best.
  [[nodiscard]] std::size_t plainest_good(const std::vector<Form>& forms, std::size_t linear) const;
  [[nodiscard]] double counted(const Form& form) const;
  [[nodiscard]] double rough_nats(const Form& form) const;
  void enter(Form form);

  Context* context_;
  const FormulaRules* rules_;
  Samples samples_;
  std::map<std::size_t, Form> best_;
  std::optional<Form> exact_;
};

}  // namespace brood::detail
