#pragma once

#include <span>
#include <vector>

#include "q_routine.hpp"

namespace brood::detail {

/// Writes one block's routines.
///
/// Values have a row for each sample, weights one for each input, and deltas one for each neuron.
/// So each of the three products is a plain one: values by weights, weights by deltas, and deltas
/// by values.
class QCompiler {
 public:
  QCompiler(const GpuQLayout& layout, int block, double far_cycles);

  [[nodiscard]] const QRoutineBuilder& routine(QRoutine which) const {
    return routines_[static_cast<std::size_t>(which)];
  }
  [[nodiscard]] int mailbox_quads() const { return mailbox_quads_; }

 private:
  /// A mailbox for each block of the team.
  struct Mailboxes {
    int place;
    int quads;

    [[nodiscard]] int of(int block) const { return place + block * quads; }
  };

  /// Atoms of rows, from those of one pass on, and their network.
  struct PassRows {
    Pass first;
    int atoms;
    GpuQLayout::Array network;
  };

  [[nodiscard]] QRoutineBuilder forward(bool learns);
  [[nodiscard]] QRoutineBuilder backward();
  [[nodiscard]] QRoutineBuilder descend();

  [[nodiscard]] QMatrix weights_of(int layer, GpuQLayout::Array array) const;
  [[nodiscard]] QMatrix inputs_of(int layer, Pass pass) const;
  [[nodiscard]] QMatrix deltas_of(int layer) const;
  [[nodiscard]] bool counts(int layer) const;

  void add_layer(QRoutineBuilder& routine, int index, std::span<const PassRows> passes);
  Mailboxes open_mail(int quads);
  /// Adds up the slices' mail, which mirrors `rows` rows of `values`, into their first `columns`.
  void add_slices(QRoutineBuilder& routine, Mailboxes mail, QMatrix values, int rows, int columns,
                  Activation activation);

  const GpuQLayout* layout_;
  int block_;
  double far_cycles_;
  int mailbox_quads_;
  std::vector<QRoutineBuilder> routines_;
};

}  // namespace brood::detail
