#include "q_compiler.hpp"

#include <algorithm>
#include <utility>

#include "q_costs.hpp"

namespace brood::detail {
namespace q_jobs {

using Product = QRoutineBuilder::Product;

QMatrix by_rows(int place, int width) { return {place, static_cast<std::uint16_t>(width), 1}; }
QMatrix transposed(QMatrix matrix) { return {matrix.place, matrix.across, matrix.down}; }

QJob job_of(QJob::Kind kind, int depth, Activation activation = Activation::identity) {
  QJob job{};
  job.kind = kind & 7U;
  job.depth = static_cast<std::uint16_t>(depth);
  job.activation = static_cast<std::uint32_t>(activation) & 7U;
  return job;
}

QJob with_run(QJob job, int from, int to, int quads, int stride = 0) {
  job.run = {.from = from,
             .to = to,
             .quads = quads,
             .stride = stride,
             .weights = 0,
             .first = 0,
             .second = 0};
  return job;
}

QJob copy(int from, int to, int quads) { return with_run(job_of(QJob::kCopy, 1), from, to, quads); }

}  // namespace q_jobs

QCompiler::QCompiler(const GpuQLayout& layout, int block, double far_cycles)
    : layout_(&layout),
      block_(block),
      far_cycles_(far_cycles),
      mailbox_quads_(ceil_div(layout.team.blocks(), kAtomQuads) * kAtomQuads) {
  routines_ = {forward(false), forward(true), backward(), descend()};
}

QMatrix QCompiler::weights_of(int layer, GpuQLayout::Array array) const {
  return q_jobs::by_rows(layout_->layers[layer].places[array], layout_->layers[layer].columns);
}

/// Those of the layer after the last are the Q-values.
QMatrix QCompiler::inputs_of(int layer, Pass pass) const {
  const GpuQLayout::Values& values =
      layer < layout_->count ? layout_->inputs[layer] : layout_->outputs;
  return q_jobs::by_rows(values.place, values.width).from(values.row_of(pass), 0);
}

QMatrix QCompiler::deltas_of(int layer) const {
  QMatrix deltas = q_jobs::transposed(inputs_of(layer + 1, Pass::target));
  if (layer + 1 == layout_->count) deltas.place = layout_->output_deltas;
  return deltas;
}

/// Whether this block is the one that counts its part of a layer's summed gradient toward the norm.
bool QCompiler::counts(int layer) const {
  const GpuQLayout::Layer& own = layout_->layers[layer];
  const Peers peers = layout_->contributors(layer, block_);
  return (own.slicing != Slicing::none || layout_->slices(block_).rank == 0) &&
         (peers.rank == 0 || peers.share(own.quads()));
}

QCompiler::Mailboxes QCompiler::open_mail(int quads) {
  const Mailboxes mail{mailbox_quads_, quads};
  mailbox_quads_ += layout_->team.blocks() * quads;
  return mail;
}

void QCompiler::add_slices(QRoutineBuilder& routine, Mailboxes mail, QMatrix values, int rows,
                           int columns, Activation activation) {
  const int width = values.down;
  const int pitch = width * kAtomQuads;
  // Without the thresholds' input between them, the rows are one run.
  const int length = columns * kAtomQuads * (columns == width ? rows : 1);
  const int quads = rows * columns * kAtomQuads;
  const Peers peers = layout_->slices(block_);
  const QuadRange own = peers.own(quads);
  QJob sum = q_jobs::job_of(QJob::kSum, peers.count, activation);
  sum.sends = peers.share(quads) ? 1 : 0;
  const int to = peers.share(quads) ? open_mail(mail.quads).of(peers.first) : values.place;

  std::vector<QJob> sums;
  std::vector<QJob> copies;
  for (int start = 0, at = 0; start < quads; start += length, at += pitch) {
    const int first = std::max(own.first - start, 0);
    if (const int end = std::min(own.end - start, length); first < end) {
      sums.push_back(q_jobs::with_run(sum, mail.of(peers.first) + at + first, to + at + first,
                                      end - first, mail.quads));
    }
    if (peers.share(quads)) copies.push_back(q_jobs::copy(to + at, values.place + at, length));
  }
  routine.add_runs(sums);
  routine.add_runs(copies);
}

void QCompiler::add_layer(QRoutineBuilder& routine, int index, std::span<const PassRows> passes) {
  const GpuQLayout::Layer& layer = layout_->layers[index];
  const bool partial = layer.slicing == Slicing::inputs;
  const QMatrix all = inputs_of(index + 1, passes.front().first);
  int all_rows = 0;
  for (const PassRows& rows : passes) all_rows += rows.atoms;
  const Mailboxes mail = open_mail(partial ? all_rows * all.down * kAtomQuads : 0);

  std::vector<q_jobs::Product> products;
  for (const auto& [first, atoms, network] : passes) {
    QJob job = q_jobs::job_of(QJob::kValues, layer.rows,
                              partial ? Activation::identity : layer.activation);
    job.tile = {inputs_of(index, first), weights_of(index, network), inputs_of(index + 1, first),
                0};
    job.sends = partial ? 1 : 0;
    if (partial) job.tile.results.place += mail.of(block_) - all.place;
    products.push_back({job, atoms, layer.columns});
  }
  routine.add_products(products, layout_->needs.tf32);
  if (partial) add_slices(routine, mail, all, all_rows, layer.columns, layer.activation);
}

QRoutineBuilder QCompiler::forward(bool learns) {
  const QNeeds needs = layout_->needs;
  // The passes of a round run side by side, and neighbours with one network are one product.
  std::vector<std::vector<PassRows>> rounds(1);
  const auto add = [&](PassRows rows) {
    if (layout_->team.compact && rows.first != Pass::acting && !rounds.back().empty())
      rounds.emplace_back();
    std::vector<PassRows>& round = rounds.back();
    if (round.empty() || round.back().network != rows.network) return round.push_back(rows);
    round.back().atoms += rows.atoms;
  };
  if (learns) add({Pass::target, layout_->samples, GpuQLayout::kTarget});
  if (learns && needs.choice) add({Pass::choice, layout_->samples, GpuQLayout::kOnline});
  if (learns) add({Pass::online, layout_->samples, GpuQLayout::kOnline});
  add({Pass::acting, 1, needs.acting ? GpuQLayout::kActing : GpuQLayout::kOnline});

  QRoutineBuilder routine(layout_->team.warps, far_cycles_);
  for (const std::vector<PassRows>& round : rounds) {
    for (int i = 0; i < layout_->count; ++i) add_layer(routine, i, round);
  }
  return routine;
}

QRoutineBuilder QCompiler::backward() {
  const int samples = layout_->samples;
  QRoutineBuilder routine(layout_->team.backward_warps(), far_cycles_);
  std::vector<QJob> sums;
  for (int i = layout_->count - 1; i >= 0; --i) {
    const GpuQLayout::Layer& layer = layout_->layers[i];
    const Peers peers = layout_->contributors(i, block_);
    QJob gradient = q_jobs::job_of(QJob::kGradient, samples);
    gradient.tile = {deltas_of(i), inputs_of(i, Pass::online),
                     q_jobs::transposed(weights_of(i, GpuQLayout::kGradient)), 0};
    gradient.counts = peers.count == 1 && counts(i) ? 1 : 0;
    if (peers.count > 1) {
      const Mailboxes mail = open_mail(layer.quads());
      const auto [first, end] = peers.own(layer.quads());
      gradient.sends = 1;
      gradient.tile.results.place = mail.of(block_);
      sums.push_back(q_jobs::with_run(
          q_jobs::job_of(QJob::kGradientSum, peers.count), mail.of(peers.first) + first,
          layer.places[GpuQLayout::kGradient], end - first, peers.stride * mail.quads));
      sums.back().counts = counts(i) ? 1 : 0;
    }
    std::vector<q_jobs::Product> products{{gradient, layer.columns, layer.rows}};
    if (i == 0 || layout_->team.compact)
      routine.add_products(std::exchange(products, {}), layout_->needs.tf32);
    if (i == 0) break;

    // A first layer's gradient is linear in its deltas and far smaller, so that is added up
    // instead.
    const bool partial = layer.slicing == Slicing::outputs && i > layout_->team.first_sliced;
    const GpuQLayout::Layer& before = layout_->layers[i - 1];
    const Mailboxes mail = open_mail(partial ? samples * layer.rows * kAtomQuads : 0);
    QJob deltas = q_jobs::job_of(QJob::kDeltas, layer.columns, before.activation);
    deltas.tile = {weights_of(i, GpuQLayout::kOnline), deltas_of(i), deltas_of(i - 1),
                   inputs_of(i, Pass::online).place};
    deltas.sends = partial ? 1 : 0;
    if (partial) deltas.tile.results.place = mail.of(block_);
    products.push_back({deltas, before.columns, samples});
    routine.add_products(products, layout_->needs.tf32);
    if (partial) {
      add_slices(routine, mail, inputs_of(i, Pass::target), samples, before.columns,
                 Activation::identity);
    }
  }
  routine.add_runs(sums);
  return routine;
}

QRoutineBuilder QCompiler::descend() {
  std::vector<QJob> steps;
  std::vector<QJob> copies;
  for (int i = 0; i < layout_->count; ++i) {
    const auto& places = layout_->layers[i].places;
    const int quads = layout_->layers[i].quads();
    const Peers peers = layout_->contributors(i, block_);
    const auto [first, end] = peers.own(quads);
    int to = places[GpuQLayout::kOnline];
    if (peers.share(quads)) {
      to = open_mail(quads).of(peers.first);
      copies.push_back(q_jobs::copy(to, places[GpuQLayout::kOnline], quads));
    }
    QJob& step = steps.emplace_back(q_jobs::job_of(QJob::kAdam, 1));
    step.sends = peers.share(quads) ? 1 : 0;
    step.run = {.from = places[GpuQLayout::kGradient],
                .to = to + first,
                .quads = end - first,
                .stride = 0,
                .weights = places[GpuQLayout::kOnline] + first,
                .first = places[GpuQLayout::kFirst],
                .second = places[GpuQLayout::kSecond]};
  }
  QRoutineBuilder routine(layout_->team.warps, far_cycles_);
  // These are building the next step's inputs.
  routine.delay(std::min(layout_->samples / 4 + 1, layout_->team.warps), q_cost::kInputs);
  routine.add_runs(steps);
  routine.add_runs(copies);
  return routine;
}

}  // namespace brood::detail
