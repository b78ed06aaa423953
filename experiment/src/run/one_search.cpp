#include "evolution.hpp"

namespace brood::experiment {
namespace {

class OneSearch final : public Evolution {
 public:
  explicit OneSearch(const SearchMaker& make) : search_(make()) {}

  [[nodiscard]] const Search& search() const override { return *search_; }
  [[nodiscard]] const Progress& progress() const override { return search_->progress(); }

  StopReason run(const Limits& limits, const Search::Observer& observer,
                 const ShouldStop& interrupted) override {
    return search_->run(limits, observer, interrupted);
  }

  void confirm(bool last, const ShouldStop& interrupted) override {
    search_->problem().confirm(last, interrupted);
  }

  std::optional<Standing> gather(Archive* checkpoint) override {
    if (checkpoint != nullptr) search_->save(*checkpoint);
    const bool has_front = search_->task().objectives.size() > 1 && search_->champion() != nullptr;
    return Standing{search_.get(), has_front ? search_->front() : Population(),
                    search_->population().digest(), search_->counters()};
  }

  void load(const Archive& checkpoint) override { search_->load(checkpoint); }
  void log_trials(detail::TrialLog* log) override { search_->log_trials(log); }

 private:
  std::unique_ptr<Search> search_;
};

}  // namespace

std::unique_ptr<Evolution> one_search(const SearchMaker& make) {
  return std::make_unique<OneSearch>(make);
}

}  // namespace brood::experiment
