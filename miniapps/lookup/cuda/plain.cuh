// The plain CUDA variants: a thread for each lookup or particle, and Thrust for the rest.
#pragma once

#include "miniapps/common/cuda/thrust_pool.hpp"
#include "miniapps/lookup/cuda/backend.hpp"
#include "miniapps/lookup/strategies.hpp"

namespace lookup {

__device__ inline std::uint64_t thread_index() {
  return std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, std::uint64_t threads, Arguments... arguments) {
  kernel<<<miniapp::cuda::blocks_for(threads, gpu_block), gpu_block>>>(arguments...);
  CUDA_CHECK(cudaGetLastError());
}

template <class Physics>
__global__ void __launch_bounds__(gpu_block, Physics::gpu_blocks)
    history_kernel(Scorer<Physics> scorer, Batch batch, std::uint64_t lookups,
                   std::uint64_t* scores) {
  const std::uint64_t i = thread_index();
  if (i < batch.size) scores[i] = scorer.history(batch.first + i, lookups);
}

/// No launch bounds: with fewer registers this one is a sixth slower.
template <class Physics>
__global__ void event_kernel(Scorer<Physics> scorer, Batch batch, std::uint8_t* scores) {
  const std::uint64_t i = thread_index();
  if (i < batch.size) scores[i] = scorer.event(batch.first + i);
}

template <class Physics>
__global__ void lookup_kernel(Scorer<Physics> scorer, Batch part, unsigned wanted,
                              const double* energies, const std::uint8_t* materials,
                              std::uint8_t* scores) {
  const std::uint64_t i = part.first + thread_index();
  if (thread_index() >= part.size || (only(materials[i]) & wanted) == 0) return;
  scores[i] = scorer.look_up({energies[i], materials[i]});
}

/// The phases that need no physics.
class CudaPhases : public CudaBackend, public Phases {
 public:
  explicit CudaPhases(const Plan& plan);

  std::uint64_t run(Batch batch) override { return run_strategy(batch, *this); }

  void sample(Batch batch) override;
  std::uint64_t count(int material) override;
  void move_fuel_to_front() override;
  void sort_by_material() override;
  void sort_by_energy(Batch part) override;
  std::uint64_t sum_scores() override;

 protected:
  DeviceArray<std::uint8_t> scores_;
  DeviceArray<std::uint64_t> particle_scores_;
  DeviceArray<double> energies_;
  DeviceArray<std::uint8_t> materials_;

 private:
  miniapp::cuda::ThrustPool pool_;
};

template <class Physics>
class CudaPlain final : public CudaPhases {
 public:
  template <class Dataset>
  CudaPlain(const Plan& plan, const Dataset& data) : CudaPhases(plan), physics_{upload(data)} {
    miniapp::cuda::preload(event_kernel<Physics>);  // and with it the module of all three
  }

  void follow_particles(Batch batch) override {
    launch(history_kernel<Physics>, batch.size, scorer(), batch, plan_.work.lookups,
           particle_scores_.data());
  }

  void sample_and_look_up(Batch batch) override {
    launch(event_kernel<Physics>, batch.size, scorer(), batch, scores_.data());
  }

  void look_up(Batch part, unsigned materials) override {
    launch(lookup_kernel<Physics>, part.size, scorer(), part, materials, energies_.data(),
           materials_.data(), scores_.data());
  }

 private:
  [[nodiscard]] Scorer<Physics> scorer() const { return {physics_, probe_}; }

  Physics physics_;
};

}  // namespace lookup
