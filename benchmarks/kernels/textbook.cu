// Well-known algorithms as a beginner writes them, and the same after the usual first improvement.
// The other files plant one fault in a kernel that does nothing else.
#include "cases.cuh"

namespace {

constexpr unsigned side = 2048;  ///< of a square matrix
constexpr unsigned tile = 32;

template <bool cured>
__global__ void multiply_vector(const float* matrix, float* out) {
  constexpr unsigned columns = 256;
  const unsigned row = thread_index();
  float sum = 0;
  for (unsigned k = 0; k < columns; ++k) {
    const unsigned at = cured ? k * (count / columns) + row : row * columns + k;
    sum += matrix[at] * matrix[k];  // fault: uncoalesced-access
  }
  out[row] = sum;
}

template <bool cured>
__global__ void multiply_matrices(const float* a, const float* b, float* c) {
  const unsigned x = thread_index();
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned row = cured ? y : x;
  const unsigned column = cured ? x : y;
  float sum = 0;
  for (unsigned k = 0; k < side / 8; ++k)
    sum += a[row * side + k] * b[k * side + column];  // fault: uncoalesced-access
  c[row * side + column] = sum;
}

template <bool cured>
__global__ void diffuse(const float* u, float* next) {
  constexpr unsigned n = 256;
  const unsigned i = cured ? blockIdx.y : threadIdx.x;
  const unsigned k = cured ? threadIdx.x : blockIdx.y;
  const unsigned at = ((i + 1) * n + blockIdx.x) * n + k;
  const float ring = u[at - n] + u[at + n] + u[at - n * n];  // fault: uncoalesced-access
  next[at] = ring + u[at + n * n] + u[at - 1] + u[at + 1];   // fault: uncoalesced-access
}

template <bool cured>
__global__ void move_particles(float* particles) {
  constexpr unsigned fields = 16;
  const auto at = [i = thread_index()](unsigned field) {
    return cured ? field * (count / fields) + i : i * fields + field;
  };
  for (unsigned axis = 0; axis < 3; ++axis)
    particles[at(axis)] += 0.01F * particles[at(3 + axis)];  // fault: uncoalesced-access
}

/// Of a matrix and the transpose of another.
template <bool cured>
__global__ void multiply_tiles(const float* a, const float* b, float* c) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile + (cured ? 1 : 0)];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  float sum = 0;
  for (unsigned start = 0; start < side / 4; start += tile) {
    left[y][x] = a[(blockIdx.y * tile + y) * side + start + x];
    right[y][x] = b[(blockIdx.x * tile + y) * side + start + x];
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += left[y][k] * right[x][k];  // fault: bank-conflicts
    __syncthreads();
  }
  c[(blockIdx.y * tile + y) * side + thread_index()] = sum;
}

template <bool cured>
__global__ void add_up(const float* in, int* sums) {
  int bits = __float_as_int(in[thread_index()]);
  for (int apart = 16; cured && apart > 0; apart /= 2) bits += __shfl_down_sync(~0U, bits, apart);
  int* const sum = &sums[cured ? blockIdx.x % 1024 * 32 : threadIdx.x % 3];
  if (!cured || threadIdx.x % 32 == 0) atomicAdd(sum, bits);  // fault: contended-atomics
}

template <bool cured>
__global__ void filter_median(const float* in, float* out) {
  constexpr int width = 9;
  float window[width];
#pragma unroll
  for (int k = 0; k < width; ++k) {
    const float value = in[thread_index() + k];
    if constexpr (cured) {
      window[k] = value;
#pragma unroll
      for (int at = k; at > 0; --at) {
        const float larger = fmaxf(window[at - 1], window[at]);
        window[at - 1] = fminf(window[at - 1], window[at]);
        window[at] = larger;
      }
    } else {
      int at = k;
#pragma unroll 1
      for (; at > 0 && window[at - 1] > value; --at)  // fault: local-memory
        window[at] = window[at - 1];                  // fault: local-memory
      window[at] = value;                             // fault: local-memory
    }
  }
  out[thread_index()] = window[width / 2];
}

template <class Real>
__global__ void price_options(const float* in, float* out) {
  const float spot = in[thread_index()];
  const float d = log(spot / Real(1.4)) * Real(3.3) + Real(0.2);    // fault: double-precision
  const float price = erfc(d * Real(-0.7)) - exp(d * Real(-0.05));  // fault: double-precision
  out[thread_index()] = spot * price;
}

template <bool cured>
__global__ void sum_potential(const float* charges, float* out) {
  const float x = charges[thread_index()];
  float sum = 0;
  for (unsigned k = 0; k < 1024; k += 2) {
    const float squared = (x - charges[k]) * (x - charges[k]) + 0.01F;
    const float q = charges[k + 1];
    sum += cured ? q * rsqrtf(squared) : q / sqrtf(squared);  // fault: costly-math
  }
  out[thread_index()] = sum;
}

template <bool cured>
__global__ void wrap_around(const float* in, float* out, std::size_t length) {
  const std::size_t n = cured ? count : length * length;
  float sum = 0;
  for (std::size_t k = 0; k < 16; ++k)
    sum += in[(thread_index() + k + (n << 20U)) % n];  // fault: costly-math
  out[thread_index()] = sum;
}

__global__ void update_cells(const float* in, const unsigned* kinds, float* out) {
  const unsigned i = thread_index();
  float x = in[i];
  if (kinds[i] / 1024 % 2 == 0) {                                    // fault: divergence
    for (int step = 0; step < 200; ++step) x = x * x * 0.1F + 0.3F;  // fault: divergence
  } else {
    for (int step = 0; step < 200; ++step) x = fmaxf(x * 0.9F - 0.1F, -x);  // fault: divergence
  }
  out[i] = x;
}

__global__ void smooth(const float* in, float* out) {
  extern __shared__ float row[];
  row[threadIdx.x] = in[thread_index()];
  __syncthreads();
  out[thread_index()] = row[threadIdx.x] + row[(threadIdx.x + 1) % block];
}

__global__ void softmax(const float* in, float* out) {
  const float power = __expf(in[thread_index()]);
  float sum = power;
  for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(~0U, sum, apart);
  out[thread_index()] = power / sum;
}

__global__ void count_hits(float* out) {
  unsigned state = thread_index() + 1;
  const auto random = [&] {
    state = state * 1664525U + 1013904223U;
    return static_cast<float>(state >> 8U) / 16777216.0F;
  };
  int hits = 0;
  for (int point = 0; point < 1024; ++point) {
    const float x = random();
    const float y = random();
    hits += x * x + y * y < 1 ? 1 : 0;
  }
  out[thread_index()] = static_cast<float>(hits);
}

__global__ void convolve(const float* in, float* out) {
  constexpr unsigned taps = 32;
  __shared__ float piece[block + taps];
  piece[threadIdx.x] = in[thread_index()];
  if (threadIdx.x < taps) piece[block + threadIdx.x] = in[thread_index() + block];
  __syncthreads();
  float sum = 0;
  for (unsigned k = 0; k < taps; ++k) sum += piece[threadIdx.x + k] * static_cast<float>(k + 1);
  out[thread_index()] = sum;
}

template <bool cured>
std::vector<Launch> launches() {
  using Real = std::conditional_t<cured, float, double>;
  return {[](const Data& d) { multiply_vector<cured><<<blocks / 256, block>>>(d.in, d.out); },
          [](const Data& d) {
            multiply_matrices<cured><<<dim3(side / 32, side / 8), dim3(32, 8)>>>(d.in, d.in, d.out);
          },
          [](const Data& d) { diffuse<cured><<<dim3(256, 256), block>>>(d.in, d.out); },
          [](const Data& d) { move_particles<cured><<<blocks / 16, block>>>(d.out); },
          [](const Data& d) {
            multiply_tiles<cured>
                <<<dim3(side / tile, side / tile), dim3(tile, tile)>>>(d.in, d.in, d.out);
          },
          [](const Data& d) {
            add_up<cured><<<blocks / 4, block>>>(d.in, reinterpret_cast<int*>(d.out));
          },
          [](const Data& d) { filter_median<cured><<<blocks / 2, block>>>(d.in, d.out); },
          [](const Data& d) { price_options<Real><<<blocks, block>>>(d.in, d.out); },
          [](const Data& d) { sum_potential<cured><<<blocks / 32, block>>>(d.in, d.out); },
          [](const Data& d) { wrap_around<cured><<<blocks / 2, block>>>(d.in, d.out, 8192); },
          [](const Data& d) {
            update_cells<<<blocks / 2, block>>>(d.in, cured ? d.sorted : d.shuffled, d.out);
          },
          [](const Data& d) {
            constexpr std::size_t bytes = cured ? block * sizeof(float) : 48'000;
            smooth<<<blocks, block, bytes>>>(d.in, d.out);
          }};
}

}  // namespace

std::vector<Case> textbook_cases() {
  std::vector<Case> cases{{"matrix-vector", "uncoalesced-access", {}},
                          {"naive-product", "uncoalesced-access", {}},
                          {"diffusion", "uncoalesced-access", {}},
                          {"particles", "uncoalesced-access", {}},
                          {"tiled-product", "bank-conflicts", {}},
                          {"three-sums", "contended-atomics", {}},
                          {"median-filter", "local-memory", {}},
                          {"option-prices", "double-precision", {}},
                          {"potential", "costly-math", {}},
                          {"periodic-index", "costly-math", {}},
                          {"two-materials", "divergence", {}},
                          {"oversized-tile", "low-occupancy", {}}};
  for (std::size_t at = 0; at < cases.size(); ++at) {
    cases[at].faulty = launches<false>().at(at);
    cases[at].cured = launches<true>().at(at);
  }
  cases.push_back({"softmax", "", [](const Data& d) { softmax<<<blocks, block>>>(d.in, d.out); }});
  cases.push_back(
      {"monte-carlo", "", [](const Data& d) { count_hits<<<blocks / 64, block>>>(d.out); }});
  cases.push_back(
      {"convolution", "", [](const Data& d) { convolve<<<blocks / 2, block>>>(d.in, d.out); }});
  return cases;
}
