// Faults in the use of global, shared and local memory.
#include "cases.cuh"

namespace {

constexpr unsigned side = 8192;  ///< of the arrays as square matrices
constexpr unsigned tile = 32;

template <unsigned stride, int steps>
__global__ void strided(const float* in, float* out) {
  const unsigned i = thread_index();
  const unsigned part = count / stride;
  const float x = in[i % part * stride + i / part];  // fault: uncoalesced-access
  out[i] = work<steps>(x);
}

template <unsigned stride, int steps = 0>
void run_strided(const Data& data) {
  strided<stride, steps><<<blocks, block>>>(data.in, data.out);
}

__global__ void transpose_directly(const float* in, float* out) {
  const unsigned x = blockIdx.x * tile + threadIdx.x;
  for (unsigned y = blockIdx.y * tile + threadIdx.y; y < (blockIdx.y + 1) * tile; y += 8) {
    const float value = in[y * side + x];
    out[x * side + y] = value;  // fault: uncoalesced-access
  }
}

template <unsigned padding>
__global__ void transpose_by_tiles(const float* in, float* out) {
  __shared__ float staged[tile][tile + padding];
  for (unsigned row = 0; row < tile; row += 8) {
    staged[threadIdx.y + row][threadIdx.x] =
        in[(blockIdx.y * tile + threadIdx.y + row) * side + blockIdx.x * tile + threadIdx.x];
  }
  __syncthreads();
  for (unsigned row = 0; row < tile; row += 8) {
    const float value = staged[threadIdx.x][threadIdx.y + row];  // fault: bank-conflicts
    out[(blockIdx.x * tile + threadIdx.y + row) * side + blockIdx.y * tile + threadIdx.x] = value;
  }
}

template <void (*kernel)(const float*, float*)>
void run_transpose(const Data& data) {
  kernel<<<dim3(side / tile, side / tile), dim3(tile, 8)>>>(data.in, data.out);
}

/// Each thread adds up one record, whose fields lie side by side or in arrays of their own.
template <unsigned fields, bool is_interleaved>
__global__ void sum_fields(const float* in, float* out, unsigned length) {
  const unsigned i = thread_index();
  float sum = 0;
  for (unsigned field = 0; field < length; ++field) {
    const unsigned at = is_interleaved ? i * length + field : field * (count / fields) + i;
    sum += in[at];  // fault: uncoalesced-access
  }
  out[i] = sum;
}

template <unsigned fields, bool is_interleaved>
void run_sum_fields(const Data& data) {
  sum_fields<fields, is_interleaved><<<blocks / fields, block>>>(data.in, data.out, fields);
}

template <bool is_shuffled>
__global__ void gather(const float* in, const unsigned* indices, float* out) {
  const unsigned i = thread_index();
  const unsigned from = indices[i];
  const float value = in[from];  // fault: uncoalesced-access
  out[i] = value;
}

template <bool is_shuffled>
void run_gather(const Data& data) {
  gather<is_shuffled>
      <<<blocks, block>>>(data.in, is_shuffled ? data.shuffled : data.sorted, data.out);
}

template <unsigned ways, unsigned reads, int steps>
__global__ void read_table(const float* in, float* out) {
  __shared__ float table[2048];
  const unsigned i = thread_index();
  for (unsigned at = threadIdx.x; at < 2048; at += block) table[at] = in[at];
  __syncthreads();
  float sum = 0;
#pragma unroll 8
  for (unsigned read = 0; read < reads; ++read)
    sum += table[threadIdx.x % 32 * ways + read * 3];  // fault: bank-conflicts
  out[i] = work<steps>(sum);
}

template <unsigned ways, unsigned reads, int steps = 0>
void run_table(const Data& data) {
  read_table<ways, reads, steps><<<blocks / 16, block>>>(data.in, data.out);
}

template <class Real, int steps>
__global__ void sum_by_atomics(const float* in, Real* total) {
  const Real value = work<steps>(in[thread_index()]);
  atomicAdd(total, value);  // fault: contended-atomics
}

template <class Real, int steps>
__global__ void sum_by_blocks(const float* in, Real* total) {
  __shared__ Real sums[32];
  Real value = work<steps>(in[thread_index()]);
  for (unsigned lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  value = threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0;
  for (unsigned lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
  if (threadIdx.x == 0) atomicAdd(total, value);
}

template <class Real, void (*kernel)(const float*, Real*)>
void run_sum(const Data& data) {
  kernel<<<blocks / 64, block>>>(data.in, reinterpret_cast<Real*>(data.out));
}

template <unsigned bins>
__global__ void histogram(const unsigned* keys, unsigned* counts) {
  for (unsigned i = thread_index(); i < count / 4; i += gridDim.x * block) {
    const unsigned bin = keys[i] % bins;
    atomicAdd(&counts[bin], 1);  // fault: contended-atomics
  }
}

template <unsigned bins>
__global__ void histogram_by_blocks(const unsigned* keys, unsigned* counts) {
  __shared__ unsigned own[bins];
  for (unsigned bin = threadIdx.x; bin < bins; bin += block) own[bin] = 0;
  __syncthreads();
  for (unsigned i = thread_index(); i < count / 4; i += gridDim.x * block)
    atomicAdd(&own[keys[i] % bins], 1);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += block) atomicAdd(&counts[bin], own[bin]);
}

template <void (*kernel)(const unsigned*, unsigned*)>
void run_histogram(const Data& data) {
  kernel<<<8 * data.multiprocessors, block>>>(data.shuffled, reinterpret_cast<unsigned*>(data.out));
}

/// An array whose index is known only at run time cannot stay in registers.
template <unsigned length, unsigned rounds, bool is_unrolled>
__global__ void smooth_window(const float* in, float* out, unsigned shift) {
  const unsigned i = thread_index();
  float w[length];
#pragma unroll
  for (unsigned k = 0; k < length; ++k) w[k] = in[i] + static_cast<float>(k);
  const unsigned by = is_unrolled ? 1 : shift;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
#pragma unroll
    for (unsigned k = 0; k < length; ++k)
      w[k] = fmaf(w[(k + by) % length], 0.25F, w[k] * 0.5F);  // fault: local-memory
  }
  float sum = 0;
#pragma unroll
  for (unsigned k = 0; k < length; ++k) sum += w[k];
  out[i] = sum;
}

template <unsigned length, unsigned rounds, bool is_unrolled>
void run_window(const Data& data) {
  smooth_window<length, rounds, is_unrolled><<<blocks / 16, block>>>(data.in, data.out, 1);
}

/// With 8 blocks on a multiprocessor a thread has 32 registers.
template <unsigned length, unsigned least_blocks>
__global__ void __launch_bounds__(block, least_blocks) mix(const float* in, float* out) {
  const unsigned i = thread_index();
  float v[length];
#pragma unroll
  for (unsigned k = 0; k < length; ++k) v[k] = in[i] + static_cast<float>(k);
#pragma unroll 1
  for (unsigned round = 0; round < 32; ++round) {
#pragma unroll
    for (unsigned k = 0; k < length; ++k)
      v[k] = fmaf(v[(k + 7) % length], 0.25F, v[k] * 0.5F);  // fault: local-memory
  }
  float sum = 0;
#pragma unroll
  for (unsigned k = 0; k < length; ++k) sum += v[k];
  out[i] = sum;
}

template <unsigned length, unsigned least_blocks>
void run_mix(const Data& data) {
  mix<length, least_blocks><<<blocks / 16, block>>>(data.in, data.out);
}

}  // namespace

std::vector<Case> memory_cases() {
  const std::string access = "uncoalesced-access";
  const std::string banks = "bank-conflicts";
  const std::string atomics = "contended-atomics";
  const std::string local = "local-memory";
  return {
      {"stride-2", access, run_strided<2>, run_strided<1>},
      {"stride-8", access, run_strided<8>, run_strided<1>},
      {"stride-32", access, run_strided<32>, run_strided<1>},
      {"stride-32-with-work", access, run_strided<32, 128>, run_strided<1, 128>},
      {"stride-4-hidden", access, run_strided<4, 256>, run_strided<1, 256>},
      {"transpose", access, run_transpose<transpose_directly>,
       run_transpose<transpose_by_tiles<1>>},
      {"records-16", access, run_sum_fields<16, true>, run_sum_fields<16, false>},
      {"records-128", access, run_sum_fields<128, true>, run_sum_fields<128, false>},
      {"gather", access, run_gather<true>, run_gather<false>},
      {"banks-2", banks, run_table<2, 256>, run_table<1, 256>},
      {"banks-8", banks, run_table<8, 256>, run_table<1, 256>},
      {"banks-32", banks, run_table<32, 256>, run_table<1, 256>},
      {"banks-32-with-work", banks, run_table<32, 32, 512>, run_table<1, 32, 512>},
      {"banks-2-hidden", banks, run_table<2, 32, 512>, run_table<1, 32, 512>},
      {"banks-transpose", banks, run_transpose<transpose_by_tiles<0>>,
       run_transpose<transpose_by_tiles<1>>},
      {"atomic-sum", atomics, run_sum<float, sum_by_atomics<float, 0>>,
       run_sum<float, sum_by_blocks<float, 0>>},
      {"atomic-sum-with-work", atomics, run_sum<double, sum_by_atomics<double, 4096>>,
       run_sum<double, sum_by_blocks<double, 4096>>},
      {"histogram-16", atomics, run_histogram<histogram<16>>,
       run_histogram<histogram_by_blocks<16>>},
      {"histogram-1024", atomics, run_histogram<histogram<1024>>,
       run_histogram<histogram_by_blocks<1024>>},
      {"local-array-8", local, run_window<8, 32, false>, run_window<8, 32, true>},
      {"local-array-64", local, run_window<64, 8, false>, run_window<64, 8, true>},
      {"spills-32", local, run_mix<32, 8>, run_mix<32, 1>},
      {"spills-64", local, run_mix<64, 8>, run_mix<64, 1>},
  };
}
