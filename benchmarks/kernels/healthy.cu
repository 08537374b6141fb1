// Kernels that no change of those in advice would make much faster.
#include "cases.cuh"

namespace {

constexpr unsigned order = 2048;
constexpr unsigned tile = 32;

__global__ void copy(const float4* in, float4* out) { out[thread_index()] = in[thread_index()]; }

__global__ void axpy(const float* in, float* out) {
  const unsigned i = thread_index();
  out[i] = 0.5F * out[i] + in[i];
}

__global__ void polynomial(const float* in, float* out) {
  out[thread_index()] = work<256>(in[thread_index()]);
}

__global__ void polynomial_in_fp64(const double* in, double* out) {
  const double x = in[thread_index()];
  double a = x;
  double b = x + 1;
#pragma unroll 16
  for (int step = 0; step < 256; ++step) {
    a = fma(a, 0.5, x);
    b = fma(b, 0.25, x);
  }
  out[thread_index()] = a + b;
}

__global__ void five_points(const float* in, float* out) {
  constexpr unsigned width = 8192;
  const unsigned x = thread_index();
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == width - 1 || y == width - 1) return;
  const unsigned i = y * width + x;
  out[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

__global__ void multiply_by_tiles(const float* a, const float* b, float* c) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  const unsigned column = thread_index();
  float sum = 0;
  for (unsigned start = 0; start < order; start += tile) {
    left[threadIdx.y][threadIdx.x] = a[row * order + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * order + column];
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * order + column] = sum;
}

/// Adds floats up in fp64, which is what an accurate sum needs.
__global__ void sum(const float* in, double* total) {
  double value = 0;
  for (unsigned i = thread_index(); i < count; i += gridDim.x * block) value += in[i];
  for (unsigned lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

__global__ void add_atomically(const float* in, float* out) {
  atomicAdd(&out[thread_index()], in[thread_index()]);
}

__global__ void attract(const float4* bodies, float4* forces, unsigned length) {
  __shared__ float4 others[block];
  const float4 own = bodies[thread_index()];
  float4 force{};
  for (unsigned start = 0; start < length; start += block) {
    others[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (const float4& other : others) {
      const float3 d{other.x - own.x, other.y - own.y, other.z - own.z};
      const float near = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01F);
      const float pull = other.w * near * near * near;
      force = {force.x + pull * d.x, force.y + pull * d.y, force.z + pull * d.z, 0};
    }
    __syncthreads();
  }
  forces[thread_index()] = force;
}

template <class T>
T* as(float* array) {
  return reinterpret_cast<T*>(array);
}
template <class T>
const T* as(const float* array) {
  return reinterpret_cast<const T*>(array);
}

}  // namespace

std::vector<Case> healthy_cases() {
  return {
      {"copy", "",
       [](const Data& d) { copy<<<blocks / 4, block>>>(as<float4>(d.in), as<float4>(d.out)); }},
      {"axpy", "", [](const Data& d) { axpy<<<blocks, block>>>(d.in, d.out); }},
      {"polynomial", "", [](const Data& d) { polynomial<<<blocks / 4, block>>>(d.in, d.out); }},
      {"polynomial-in-fp64", "",
       [](const Data& d) {
         polynomial_in_fp64<<<blocks / 4, block>>>(as<double>(d.in), as<double>(d.out));
       }},
      {"five-points", "",
       [](const Data& d) { five_points<<<dim3(128, 2048), dim3(64, 4)>>>(d.in, d.out); }},
      {"matrix-product", "",
       [](const Data& d) {
         multiply_by_tiles<<<dim3(order / tile, order / tile), dim3(tile, tile)>>>(
             d.in, d.in + order * order, d.out);
       }},
      {"sum", "",
       [](const Data& d) { sum<<<8 * d.multiprocessors, block>>>(d.in, as<double>(d.out)); }},
      {"spread-atomics", "", [](const Data& d) { add_atomically<<<blocks, block>>>(d.in, d.out); }},
      {"n-body", "",
       [](const Data& d) {
         attract<<<48 * d.multiprocessors, block>>>(as<float4>(d.in), as<float4>(d.out), 1024);
       }},
  };
}
