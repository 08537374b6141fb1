// Arithmetic that costs more than it needs to.
#include "cases.cuh"

namespace {

/// Applies `Step` to each element `steps` times, and then does other work.
template <class Step, int steps, int other_steps>
__global__ void iterate(const float* in, float* out, float scale, unsigned modulus) {
  const unsigned i = thread_index();
  float x = in[i];
#pragma unroll 4
  for (int step = 0; step < steps; ++step) x = Step::of(x, scale, modulus);
  out[i] = work<other_steps>(x);
}

template <class Step, int steps, int other_steps>
void run(const Data& data) {
  constexpr unsigned grid = steps < 8 ? blocks : blocks / 16;
  iterate<Step, steps, other_steps><<<grid, block>>>(data.in, data.out, 1.7F, 1024);
}

template <class Faulty, class Cured, int steps, int other_steps = 0>
Case pair(const char* name, const char* rule) {
  return {name, rule, run<Faulty, steps, other_steps>, run<Cured, steps, other_steps>};
}

struct DoubleLiterals {
  __device__ static float of(float x, float /*scale*/, unsigned /*modulus*/) {
    return static_cast<float>(0.3 * x * x + 0.4);  // fault: double-precision
  }
};
struct FloatLiterals {
  __device__ static float of(float x, float /*scale*/, unsigned /*modulus*/) {
    return 0.3F * x * x + 0.4F;
  }
};

struct DoubleExp {
  __device__ static float of(float x, float /*scale*/, unsigned /*modulus*/) {
    return static_cast<float>(exp(-0.5 * x));  // fault: double-precision
  }
};
struct FloatExp {
  __device__ static float of(float x, float /*scale*/, unsigned /*modulus*/) {
    return expf(-0.5F * x);
  }
};

struct Divide {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return x / scale + 1;  // fault: costly-math
  }
};
struct Multiply {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return x * (1 / scale) + 1;
  }
};

struct Quotient {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return scale / (x + 1) + sqrtf(x);  // fault: costly-math
  }
};
struct FastQuotient {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return __fdividef(scale, x + 1) + x * rsqrtf(x);
  }
};

struct Power {
  __device__ static float of(float x, float scale, unsigned modulus) {
    return powf(x * 0.4F, static_cast<float>(modulus / 512)) + scale / 4;  // fault: costly-math
  }
};
struct Square {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return x * 0.4F * x * 0.4F + scale / 4;
  }
};

struct Sine {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return sinf(x) + scale;  // fault: costly-math
  }
};
struct FastSine {
  __device__ static float of(float x, float scale, unsigned /*modulus*/) {
    return __sinf(x) + scale;
  }
};

struct Remainder {
  __device__ static float of(float x, float /*scale*/, unsigned modulus) {
    const unsigned long long bits = __float_as_uint(x) * 0x9e3779b97f4a7c15ULL;
    return __uint_as_float(0x3f800000U + bits % modulus);  // fault: costly-math
  }
};
struct Mask {
  __device__ static float of(float x, float /*scale*/, unsigned modulus) {
    const unsigned long long bits = __float_as_uint(x) * 0x9e3779b97f4a7c15ULL;
    return __uint_as_float(0x3f800000U + (bits & (modulus - 1)));
  }
};

}  // namespace

std::vector<Case> arithmetic_cases() {
  const char* precision = "double-precision";
  const char* math = "costly-math";
  return {
      pair<DoubleLiterals, FloatLiterals, 256>("double-literals", precision),
      pair<DoubleLiterals, FloatLiterals, 64, 128>("double-literals-with-work", precision),
      pair<DoubleLiterals, FloatLiterals, 1>("double-literals-hidden", precision),
      pair<DoubleExp, FloatExp, 64>("double-exp", precision),
      pair<Divide, Multiply, 256>("divide", math),
      pair<Divide, Multiply, 64, 128>("divide-with-work", math),
      pair<Divide, Multiply, 1>("divide-hidden", math),
      pair<Quotient, FastQuotient, 128>("divide-and-root", math),
      pair<Power, Square, 32>("power", math),
      pair<Sine, FastSine, 128>("sine", math),
      pair<Remainder, Mask, 64>("remainder", math),
  };
}
