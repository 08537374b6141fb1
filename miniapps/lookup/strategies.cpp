#include "miniapps/lookup/strategies.hpp"

#include <sonde/sonde.hpp>
#include <vector>

namespace lookup {
namespace {

/// One launch: a part of the batch, and the materials to look up in it.
struct Pass {
  Batch part;
  unsigned materials;
};

std::vector<Pass> sorted_passes(Phases& phases, bool by_energy_too) {
  std::vector<Pass> passes;
  {
    SONDE_SCOPE("count");
    for (std::uint64_t first = 0; passes.size() < material_count;
         first += passes.back().part.size) {
      const auto material = static_cast<int>(passes.size());
      passes.push_back({{first, phases.count(material)}, only(material)});
    }
  }
  SONDE_SCOPE("sort");
  phases.sort_by_material();
  for (const Pass& pass : passes) {
    if (by_energy_too && pass.part.size > 0) phases.sort_by_energy(pass.part);
  }
  return passes;
}

std::vector<Pass> partitioned_passes(Phases& phases, std::uint64_t size) {
  SONDE_BEGIN("count");
  const std::uint64_t in_fuel = phases.count(fuel);
  SONDE_END("count");
  SONDE_SCOPE("partition");
  phases.move_fuel_to_front();
  return {{{0, in_fuel}, only(fuel)}, {{in_fuel, size - in_fuel}, ~only(fuel)}};
}

/// Rearranges the samples as the strategy has it, and says how to go through them.
std::vector<Pass> arrange(Phases& phases, int strategy, std::uint64_t size) {
  const Batch all{0, size};
  switch (strategy) {
    case 1:
      return {{all, all_materials}};
    case 2: {
      std::vector<Pass> passes(material_count);
      for (int material = 0; material < material_count; ++material) {
        passes[material] = {all, only(material)};
      }
      return passes;
    }
    case 3:
      return {{all, only(fuel)}, {all, ~only(fuel)}};
    case 5:
      return partitioned_passes(phases, size);
    default:
      return sorted_passes(phases, strategy == fully_sorted);
  }
}

}  // namespace

std::uint64_t Phases::run_strategy(Batch batch, Backend& backend) {
  size_ = batch.size;
  const auto end_phase = [&] {
    if (!plan_.is_async) backend.wait();
  };
  if (plan_.work.mode == Mode::history) {
    SONDE_SCOPE("lookup_kernel");
    follow_particles(batch);
    end_phase();
  } else if (plan_.strategy == 0) {
    SONDE_SCOPE("lookup_kernel");
    sample_and_look_up(batch);
    end_phase();
  } else {
    {
      SONDE_SCOPE("sampling_kernel");
      sample(batch);
      end_phase();
    }
    const std::vector<Pass> passes = arrange(*this, plan_.strategy, batch.size);
    SONDE_SCOPE("lookup_kernel");
    for (const Pass& pass : passes) {
      if (pass.part.size > 0) look_up(pass.part, pass.materials);
    }
    end_phase();
  }
  SONDE_SCOPE("verification");
  return sum_scores();
}

}  // namespace lookup
