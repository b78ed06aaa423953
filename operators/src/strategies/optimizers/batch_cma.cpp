#include "batch_cma.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cma_distribution.hpp"
#include "cma_kernels.hpp"
#include "encoding.hpp"
#include "selection/ranking.hpp"
#include "strategies/population_setup.hpp"

namespace brood::detail {
namespace {

class BatchCma final : public Strategy {
 public:
  BatchCma(std::size_t population, double sigma, bool restarts)
      : size_(population), sigma_(sigma), restarts_(restarts) {}

  void setup(Context& context, const Task& task, Assembly& /*assembly*/) override {
    encoding_ = std::make_unique<Encoding>(task);
    require_room(context, task, task.layout(), size_, 5.0 * static_cast<double>(size_));
    candidates_ = Population(context, task.layout(), size_);
    scored_ = Population(context, task.layout(), size_);
    ranking_ = Ranking(context, size_);
    edges_ = Buffer<Edge>(context, encoding_->edges());
    mean_ = Buffer<double>(context, variables());
    z_ = Buffer<double>(context, size_ * variables());
    steps_ = Buffer<double>(context, z_.size());
    merit_ = Buffer<double>(context, size_);
    weights_ = Buffer<double>(context, size_);
    marks_ = Engine::backend(context).make_mailbox();
    renew();
    by_place_ = Buffer<double>(context, distribution_->weights());
  }

  Population& candidates() override { return candidates_; }
  [[nodiscard]] const Population& population() const override { return scored_; }
  [[nodiscard]] bool converged() const override { return !restarts_ && distribution_->converged(); }

  void ask(Step step) override {
    if (restarts_ && distribution_->converged()) {
      earlier_record_ = record_;
      renew();
    }
    if (distribution_->generation() == 0) {
      Rng rng = step.streams("initialization")[0];
      distribution_->move_to(
          encoding_->domain().random_point(rng, step.generation == 1 ? 0.5 : 0.8));
    }
    draw_normal(context(), rows(z_.span(), variables()), step.streams("draws"));
    covariance_->transform(rows(z_.span(), variables()), rows(steps_.span(), variables()));
    place();
  }

  bool ask_ahead(Step next, std::span<const std::uint32_t> /*best*/) override {
    if (distribution_->converged()) return false;
    ask(next);
    return true;
  }

  /// The starts take the place of as many samples, which then count as the mean.
  void start_from(const Population& starts, Step /*step*/) override {
    distribution_->move_to(encoding_->encode(download(context(), starts.genomes<double>()[0])));
    place();
    copy(context(), candidates_.genomes<double>().slice(0, starts.size()).flat(),
         starts.genomes<double>().flat());
    Engine::backend(context()).zero(z_.span().data(), starts.size() * variables() * sizeof(double));
  }

  void tell(Step /*step*/) override {
    std::swap(candidates_, scored_);
    compute_merit(scored_, merit_.span());
    const std::span marks(static_cast<double*>(marks_->address()), 2);
    weigh_samples(context(), ranking_.rank(merit_.span()).order, by_place_.span(), merit_.span(),
                  weights_.span(), marks);
    marks_->seal();
    distribution_->update({rows(z_.span(), variables()), weights_.span()});
    marks_->wait();
    distribution_->check_progress({-marks[0], -marks[1]}, earlier_record_);
    record_ = std::min(record_, -marks[0]);
  }

  void admitted() override {
    throw InputError("this strategy restarts by itself, and takes no --islands");
  }

  void save(Archive& archive) const override {
    scored_.save(archive, "population");
    archive.put("records", std::span<const double>(std::array{record_, earlier_record_}));
    distribution_->serialize(Serializer::saving(archive).within("distribution"));
  }

  void load(const Archive& archive) override {
    scored_.load(archive, "population");
    std::array<double, 2> records{};
    Serializer::loading(archive).array("records", records);
    record_ = records[0];
    earlier_record_ = records[1];
    distribution_->serialize(Serializer::loading(archive).within("distribution"));
  }

 private:
  [[nodiscard]] Context& context() const { return scored_.context(); }
  [[nodiscard]] std::size_t variables() const { return encoding_->domain().size(); }

  void renew() {
    covariance_.reset();
    covariance_ = context().on_gpu() ? gpu_covariance(context(), variables())
                                     : full_covariance(variables(), &context());
    distribution_ =
        std::make_unique<CmaDistribution>(encoding_->domain(), *covariance_, false, size_, sigma_);
  }

  void place() {
    const std::span<const double> mean = span_of(distribution_->mean());
    Engine::backend(context()).copy(mean_.span().data(), mean.data(), mean.size_bytes());
    place_samples(candidates_, edges_.span(), mean_.span(), distribution_->sigma(),
                  rows(steps_.span(), variables()));
  }

  std::size_t size_;
  double sigma_;
  bool restarts_;
  std::unique_ptr<const Encoding> encoding_;
  std::unique_ptr<Covariance> covariance_;
  std::unique_ptr<CmaDistribution> distribution_;
  /// The least cost of all runs, and of those before this one.
  double record_ = HUGE_VAL;
  double earlier_record_ = HUGE_VAL;

  Population candidates_;
  Population scored_;
  Ranking ranking_;
  Buffer<Edge> edges_;
  Buffer<double> mean_;
  Buffer<double> z_;
  Buffer<double> steps_;
  Buffer<double> merit_;
  Buffer<double> by_place_;
  Buffer<double> weights_;
  std::unique_ptr<Mailbox> marks_;
};

}  // namespace

std::unique_ptr<Strategy> batch_cma(std::size_t population, double sigma, bool restarts) {
  return std::make_unique<BatchCma>(population, sigma, restarts);
}

}  // namespace brood::detail
