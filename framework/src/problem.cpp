#include <brood/problem.hpp>

#include <brood/internal/vector_model.hpp>

namespace brood {

Verdict Problem::assess(const Population& champion, const Assessment& /*assessment*/) {
  return detail::verdict_on(champion, download(champion.context(), champion.fitness()[0]));
}

std::unique_ptr<Model> Problem::model(const Population& champion, const Archive* /*stored*/) {
  return std::make_unique<detail::VectorModel>(champion);
}

std::unique_ptr<Model> Problem::load_model(Context& context, const Archive& champion) {
  const std::optional<Population> saved = detail::VectorModel::load(context, champion);
  return saved ? std::make_unique<detail::VectorModel>(*saved) : nullptr;
}

}  // namespace brood
