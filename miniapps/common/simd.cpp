#include "miniapps/common/simd.hpp"

#include "miniapps/common/errors.hpp"

namespace miniapp {
namespace {

const std::vector<std::string> names{"auto", "avx512", "avx2", "baseline"};

bool is_supported(Simd simd) {
#if defined(__x86_64__)
  if (simd == Simd::avx512) {
    return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  }
  if (simd == Simd::avx2) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi");
  }
#endif
  return simd == Simd::baseline;
}

}  // namespace

void add_simd_option(CommandLine& line, Simd& simd) {
  line.add_choice("--simd", simd, names, "Instruction set of the tuned variant on the CPU");
}

Simd settle_simd(Simd simd) {
  for (const Simd set : {Simd::avx512, Simd::avx2, Simd::baseline}) {
    if ((simd == set || simd == Simd::automatic) && is_supported(set)) return set;
  }
  throw MissingResource("--simd: this processor has no " + name_of(simd));
}

std::string name_of(Simd simd) { return names.at(static_cast<std::size_t>(simd)); }

}  // namespace miniapp
