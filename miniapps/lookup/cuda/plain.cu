#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include "miniapps/lookup/cuda/plain.cuh"

namespace lookup {

__global__ void sampling_kernel(Batch batch, double* energies, std::uint8_t* materials) {
  const std::uint64_t i = thread_index();
  if (i >= batch.size) return;
  Random random = event_stream(batch.first + i);
  const Sample sample = draw_sample(random);
  energies[i] = sample.energy;
  materials[i] = static_cast<std::uint8_t>(sample.material);
}

struct IsFuel {
  template <class EnergyAndMaterial>
  __host__ __device__ bool operator()(const EnergyAndMaterial& sample) const {
    return thrust::get<1>(sample) == fuel;
  }
};

CudaPhases::CudaPhases(const Plan& plan)
    : CudaBackend(plan),
      Phases(plan),
      scores_(plan.event_scores()),
      particle_scores_(plan.particle_scores()),
      energies_(plan.samples()),
      materials_(plan.samples()) {
  miniapp::cuda::preload(sampling_kernel);  // and with it the module of Thrust's kernels
}

void CudaPhases::sample(Batch batch) {
  launch(sampling_kernel, batch.size, batch, energies_.data(), materials_.data());
}

std::uint64_t CudaPhases::count(int material) {
  return thrust::count(thrust::cuda::par(pool_), materials_.data(), materials_.data() + size_,
                       material);
}

void CudaPhases::move_fuel_to_front() {
  const auto samples = thrust::make_zip_iterator(energies_.data(), materials_.data());
  thrust::partition(thrust::cuda::par(pool_), samples, samples + size_, IsFuel{});
}

void CudaPhases::sort_by_material() {
  thrust::sort_by_key(thrust::cuda::par(pool_), materials_.data(), materials_.data() + size_,
                      energies_.data());
}

void CudaPhases::sort_by_energy(Batch part) {
  double* first = energies_.data() + part.first;
  thrust::sort(thrust::cuda::par(pool_), first, first + part.size);
}

std::uint64_t CudaPhases::sum_scores() {
  const auto sum = [&](const auto* scores) {
    return thrust::reduce(thrust::cuda::par(pool_), scores, scores + size_, std::uint64_t{0});
  };
  return plan_.work.mode == Mode::event ? sum(scores_.data()) : sum(particle_scores_.data());
}

}  // namespace lookup
