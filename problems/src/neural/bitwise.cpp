// A network that takes two vectors of bits, and gives their AND, OR or XOR.
#include <optional>
#include <string>

#include "case_scorer.hpp"
#include "catalog.hpp"
#include "neural_problem.hpp"

namespace brood::detail {
namespace bitwise {

/// Case i spells `first + i` in its inputs or, with `streams`, is drawn from that stream.
void make_cases(Context& context, Rows<float> cases, std::size_t first,
                std::optional<Streams> streams) {
  const bool drawn = streams.has_value();
  const Streams source = streams.value_or(Streams(0));
  for_each(context, cases.count, [=] BROOD_HD(std::size_t i) {
    Rng rng = source[first + i];
    auto bits = static_cast<std::uint32_t>(first + i);
    for (std::size_t k = 0; k < cases.width; ++k) {
      if (drawn && k % 32 == 0) bits = rng.bits();
      cases[i][k] = static_cast<float>(bits >> k % 32 & 1U);
    }
  });
}

/// An output above 0 is a 1.
struct RightBits {
  Rows<const float> cases;
  /// Bit n is the answer where n of the two bits are 1.
  std::uint32_t answers;

  BROOD_HD std::uint32_t operator()(std::size_t i, std::span<const float> outputs) const {
    std::uint32_t right = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const auto ones = static_cast<std::uint32_t>(cases[i][k] + cases[i][outputs.size() + k]);
      right += ((answers >> ones & 1U) != 0) == (outputs[k] > 0) ? 1 : 0;
    }
    return right;
  }
  [[nodiscard]] BROOD_HD double fitness(double mean) const {
    return 2 * mean / static_cast<double>(cases.width);
  }
};

class Bitwise final : public NeuralProblem {
 public:
  void options(Options& options) override {
    options.add("operation", operation_, "what to compute").choices({"and", "or", "xor"});
    options.add("size", size_, "bits in each vector").range(1, 1024);
    NeuralProblem::options(options);
  }

  Task setup(Context& context, Assembly& /*assembly*/) override {
    const std::string hidden = std::to_string(4 * size_);
    Task task =
        network_task(context, 2 * size_, size_, "in:sign-" + hidden + ":sign/byte-out:step/byte",
                     {{"weight-sigma", "0.7"}});
    // Few changes at a time, since one that harms an output outweighs one that helps another.
    double weights = 0;
    for (const Networks::Link& link : space_.links())
      weights += link.matrix.inputs * link.matrix.neurons;
    task.defaults["gene-rate"] = detail::to_text(std::min(2 / weights, 0.25));
    refuse_recurrence();
    task.noisy = size_ > kMaxListedBits;
    task.proves = true;
    task.validations = 1;
    scorer_ = std::make_unique<CaseScorer>(context, space_);
    cases_ = Buffer<float>(context, kBatch * 2 * size_);
    share_ = Buffer<double>(context, 1);
    return task;
  }

  void evaluate(Population& candidates, Step step) override {
    if (size_ <= kMaxListedBits) return score(candidates, 0, all_cases(), {}, candidates.fitness());
    score(candidates, 0, kSample, step.streams("cases"), candidates.fitness());
  }

  bool review(const Population& champion, Step step, const ShouldStop& stop) override {
    return champion_fitness(champion) == 1 &&
           examine(champion, step.streams("review"), stop, {}).solves;
  }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    const Examination found = examine(champion, assessment.step.streams("validation"),
                                      assessment.interrupted, assessment.out_of_time);
    const bool proving = size_ <= kMaxProvedBits;
    std::string cases = std::to_string(found.cases) + (proving ? " cases" : " fresh cases");
    if (found.cases < cases_to_examine()) {
      cases += " before time ran out";
    } else if (proving) {
      cases = "all " + cases;
    }
    return {.fitness = found.share,
            .held_out = !proving,
            // The review has examined as many cases.
            .solved = found.solves || (assessment.solved && found.share == 1),
            .evidence = (found.share == 1 ? "right on " : "not right on ") + cases,
            .evaluations = 1};
  }

 private:
  /// Up to these sizes, fitness and a champion's examination take every case.
  static constexpr std::uint32_t kMaxListedBits = 4;
  static constexpr std::uint32_t kMaxProvedBits = 10;
  static constexpr std::size_t kSample = 256;
  static constexpr std::size_t kBatch = 4096;
  static constexpr std::size_t kValidations = 16 * kBatch;

  [[nodiscard]] std::size_t all_cases() const { return std::size_t{1} << (2 * size_); }

  void score(const Population& networks, std::size_t first, std::size_t count,
             std::optional<Streams> streams, Rows<double> shares) {
    const Rows<float> cases{cases_.span().data(), count, 2 * size_};
    const std::uint32_t answers =
        operation_ == "xor" ? 0b010 : (operation_ == "or" ? 0b110 : 0b100);
    make_cases(networks.context(), cases, first, streams);
    scorer_->score(networks.genomes<std::uint32_t>(), cases.flat(), RightBits{cases, answers},
                   shares);
  }

  struct Examination {
    /// The share of the output bits that are right.
    double share;
    std::size_t cases;
    /// Whether every bit is right, on all the cases that there are to examine.
    bool solves;
  };

  [[nodiscard]] std::size_t cases_to_examine() const {
    return size_ <= kMaxProvedBits ? all_cases() : +kValidations;
  }

  /// Throws Interrupted on `stop`, and makes do with fewer cases on `enough`.
  Examination examine(const Population& champion, Streams streams, const ShouldStop& stop,
                      const ShouldStop& enough) {
    const std::size_t total = cases_to_examine();
    const std::size_t batch = std::min(total, +kBatch);
    double sum = 0;
    std::size_t done = 0;
    for (; done < total; done += batch) {
      if (done > 0 && says_stop(stop)) throw Interrupted();
      if (done > 0 && says_stop(enough)) break;
      score(champion, done, batch, size_ <= kMaxProvedBits ? std::nullopt : std::optional(streams),
            rows(share_.span(), 1));
      sum += share_.download().front() * static_cast<double>(batch);
    }
    const double share = sum / static_cast<double>(done);
    return {share, done, share == 1 && done == total};
  }

  std::string operation_ = "xor";
  std::uint32_t size_ = 2;
  std::unique_ptr<CaseScorer> scorer_;
  Buffer<float> cases_;
  Buffer<double> share_;
};

}  // namespace bitwise

void register_bitwise(Registry& registry) {
  registry.problem<bitwise::Bitwise>("bitwise", "a network for the AND, OR or XOR of bit vectors");
}

}  // namespace brood::detail
