#include <brood/search.hpp>

#include <algorithm>
#include <cmath>

#include "bindings.hpp"
#include "points.hpp"

namespace brood::python {
namespace {

/// The nearest float on the side of `inward`.
float round_inward(double bound, double inward) {
  const auto rounded = static_cast<float>(bound);
  const bool outside = (rounded - bound) * (inward - bound) < 0;
  return outside ? std::nextafter(rounded, inward > bound ? HUGE_VALF : -HUGE_VALF) : rounded;
}

Task in_floats(Task task, Data& data) {
  const Reals reals = task.space.as<Reals>();
  std::vector<float> lowers;
  std::vector<float> uppers;
  for (std::size_t i = 0; i < reals.genes(); ++i) {
    detail::require(reals.kinds.size() == 0 || reals.is(i, Variable::Kind::real),
                    "float32 is for real variables without a logarithmic scale");
    lowers.push_back(round_inward(reals.lowest(i), reals.highest(i)));
    uppers.push_back(round_inward(reals.highest(i), reals.lowest(i)));
  }
  Floats floats{reals.size, lowers.front(), uppers.front()};
  if (reals.lowers.size() > 0) {
    floats.lowers = data.place(std::move(lowers));
    floats.uppers = data.place(std::move(uppers));
  }
  task.space = floats;
  for (const std::vector<std::byte>& bytes : std::exchange(task.starts, {})) {
    std::vector<float> start;
    for (const double gene :
         std::span(reinterpret_cast<const double*>(bytes.data()), reals.genes()))
      start.push_back(floats.clamp(start.size(), gene));
    task.start_from(start);
  }
  return task;
}

class AskAndTell {
 public:
  AskAndTell(HostPointer host, const Task& task, bool floats, const Given& given)
      : host_(std::move(host)), data_(host_->context()), fitness_(host_->context()) {
    search_ = host_->work([&] {
      return std::make_unique<Search>(host_->context(), host_->registry(),
                                      floats ? in_floats(task, data_) : task, settings_of(given));
    });
  }

  nb::object ask() {
    return search_->task().space.has_genes_of<double>() ? candidates<double>()
                                                        : candidates<float>();
  }
  void tell(const AnyArray& fitness) {
    host_->work([&] { search_->tell(fitness_.of(fitness)); });
  }

  Progress progress() {
    return host_->work([&] { return search_->progress(); });
  }
  bool converged() {
    return host_->work([&] { return search_->converged(); });
  }
  bool feasible() {
    return host_->work([&] {
      const Population* best = search_->champion();
      return best != nullptr && best->ordering().is_feasible(search_->progress().quality.merit);
    });
  }
  nb::object champion() {
    return host_
        ->work([&] {
          if (search_->champion() == nullptr) return Points();
          return search_->task().objectives.size() > 1 ? Points(search_->front())
                                                       : Points(*search_->champion());
        })
        .to_python();
  }

  nb::bytes save() {
    const std::string content = host_->work([&] {
      Archive archive;
      search_->save(archive);
      return archive.to_bytes();
    });
    return nb::bytes(content.data(), content.size());
  }
  void load(const nb::bytes& saved) {
    const std::string_view content(saved.c_str(), saved.size());
    host_->work([&] { search_->load(Archive::from_bytes(content, "the pickled search")); });
  }

 private:
  template <class Gene>
  nb::object candidates() {
    DeviceArray in_place{host_, {}, nullptr, {}, nb::dtype<Gene>()};
    std::vector<Gene> copied = host_->work([&] {
      const Population& asked = search_->ask();
      const Rows<Gene> genomes = asked.genomes<Gene>();
      host_->context().synchronize();
      in_place.memory = asked.retain_genomes();
      in_place.data = genomes.data;
      in_place.shape = {genomes.count, genomes.width};
      if (host_->context().on_gpu()) return std::vector<Gene>();
      return download(host_->context(), genomes.flat());
    });
    if (host_->context().on_gpu()) return nb::cast(std::move(in_place));
    return to_numpy(std::move(copied), in_place.shape);
  }

  HostPointer host_;
  Data data_;
  Staging<double> fitness_;
  std::unique_ptr<Search> search_;
};

}  // namespace

void bind_search(nb::module_& module) {
  nb::class_<Progress>(module, "Progress")
      .def_ro("generation", &Progress::generation)
      .def_ro("evaluations", &Progress::evaluations)
      .def_ro("seconds", &Progress::seconds)
      .def_ro("best_fitness", &Progress::best_fitness);
  nb::class_<AskAndTell>(module, "Search")
      .def(nb::init<HostPointer, const Task&, bool, const Given&>())
      .def("ask", &AskAndTell::ask)
      .def("tell", &AskAndTell::tell)
      .def("progress", &AskAndTell::progress)
      .def("converged", &AskAndTell::converged)
      .def("feasible", &AskAndTell::feasible)
      .def("champion", &AskAndTell::champion)
      .def("save", &AskAndTell::save)
      .def("load", &AskAndTell::load);
}

}  // namespace brood::python
