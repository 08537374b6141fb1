// Tuned CPU kernels are compiled for several instruction sets, and one is chosen at run time.
#pragma once

#include <string>

#include "miniapps/common/command_line.hpp"

// Attributes of a kernel's entry point. All that it calls is inlined, and so compiled likewise.
#define SIMD_BASELINE [[gnu::flatten]]
#if defined(__x86_64__)
#define SIMD_AVX2 [[gnu::flatten, gnu::target("avx2,fma,bmi")]]
#define SIMD_AVX512 [[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,fma,bmi")]]
#else  // never chosen
#define SIMD_AVX2
#define SIMD_AVX512
#endif

namespace miniapp {

enum class Simd { automatic, avx512, avx2, baseline };

void add_simd_option(CommandLine& line, Simd& simd);

/// The widest that this processor has, for `automatic`. Throws MissingResource if it lacks the one
/// that is asked for.
Simd settle_simd(Simd simd);

std::string name_of(Simd simd);

template <class Kernel>
Kernel for_simd(Simd simd, Kernel avx512, Kernel avx2, Kernel baseline) {
  const Simd settled = settle_simd(simd);
  return settled == Simd::avx512 ? avx512 : settled == Simd::avx2 ? avx2 : baseline;
}

}  // namespace miniapp
