#include <brood/detail/gpu_q_layout.hpp>

#include <algorithm>

namespace brood::detail {
namespace {

Slicing slicing_of(int index, int count, const QTeam& team) {
  if (team.slices == 1) return Slicing::none;
  if (index < team.first_sliced) return Slicing::gradient;
  if ((index - team.first_sliced) % 2 == 1) return Slicing::inputs;
  return index + 1 < count ? Slicing::outputs : Slicing::none;
}

}  // namespace

GpuQLayout::GpuQLayout(const QShape& shape, QNeeds wanted, QTeam blocks, int room)
    : team(blocks),
      needs(wanted),
      count(shape.count),
      batch(shape.batch),
      samples(atoms_for(ceil_div(batch, team.groups))),
      shared_quads(samples * kAtomSide) {
  const auto take = [&](int quads) {
    const bool fits = quads <= room - shared_quads;
    int& used = fits ? shared_quads : workspace_quads;
    used += quads;
    return used - quads + (fits ? 0 : kWorkspace);
  };
  // The target's rows come first, and the online pass has the last of `places`.
  const auto take_values = [&](int width, int places) {
    const int online = (places - 1) * samples;
    return Values{take((places * samples + 1) * width * kAtomQuads),
                  width,
                  {online + samples, online, 0, std::max(online - samples, 0)}};
  };
  const int passes = needs.choice ? 3 : 2;

  for (int i = 0; i < count; ++i) {
    Layer& layer = layers[i];
    layer.slicing = slicing_of(i, count, team);
    layer.activation = shape.layers[i].activation;
    layer.inputs = i == 0 ? shape.layers[0].inputs : layers[i - 1].columns * kAtomSide;
    layer.rows = atoms_for(layer.inputs + 1);
    layer.columns = atoms_for(
        ceil_div(shape.layers[i].outputs, layer.slicing == Slicing::outputs ? team.slices : 1));
    inputs[i] = take_values(layer.rows, i == 0 ? 2 : team.compact ? 1 : passes);
  }
  outputs = take_values(layers[count - 1].columns, passes);
  output_deltas = take(samples * outputs.width * kAtomQuads);

  for (int array = 0; array < (needs.acting ? kArrays : kActing); ++array) {
    for (int i = 0; i < count; ++i) {
      const int quads = layers[i].quads();
      const Peers peers = contributors(i, 0);
      const bool shared_out = array >= kGradient && array <= kSecond && peers.share(quads);
      layers[i].places[array] = take(shared_out ? ceil_div(quads, 2 * peers.count) * 2 : quads);
    }
  }
}

}  // namespace brood::detail
