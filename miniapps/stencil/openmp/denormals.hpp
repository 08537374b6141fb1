// Ahead of a wave front, values fall through the denormal range, where x86 is many times slower.
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace stencil {

/// While it lives, this thread takes denormal numbers for zero.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
#ifdef __x86_64__
  FlushDenormals() : before_(_mm_getcsr()) { _mm_setcsr(before_ | in_results | in_operands); }
  ~FlushDenormals() { _mm_setcsr(before_); }

 private:
  static constexpr unsigned in_results = 0x8000;
  static constexpr unsigned in_operands = 0x40;
  unsigned before_;
#else
  FlushDenormals() {}
#endif
};

}  // namespace stencil
