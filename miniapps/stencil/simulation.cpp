#include "miniapps/stencil/simulation.hpp"

#include "miniapps/common/hdf5/format.hpp"

namespace stencil {

miniapp::hdf5::Block block_of(const Box& part, const Box& dataset, const Box& memory) {
  return {shape_of(part.sides()), shape_of(part.seen_from(dataset.low).low),
          shape_of(part.seen_from(memory.low).low), shape_of(memory.sides())};
}

void require_same_problem(const miniapp::hdf5::File& file, const Simulation& simulation) {
  const miniapp::Values identity = simulation.identity();
  require_attributes(file, {*identity.find("app")});
  require_attributes(file, identity, simulation.optional_keys());
}

Stored stored_field(std::string dataset, Array array, const Box& window, const Domain& domain,
                    const Layout& layout) {
  const auto [i, j, k] = domain.owned.grown(layout.halos()).low;
  const Box memory{{i, j, k}, {i + layout.planes(), j + layout.rows, k + layout.row}};
  return {std::move(dataset), array, shape_of(window.sides()),
          block_of(window.within(domain.owned), window, memory)};
}

}  // namespace stencil
