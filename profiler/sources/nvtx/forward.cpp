// Sonde's regions as NVTX ranges, for the `nvtx` recipe.
#include <nvtx3/nvToolsExt.h>

extern "C" [[gnu::visibility("default")]] void sonde_nvtx_push(const char* name) {
  nvtxRangePushA(name);
}

extern "C" [[gnu::visibility("default")]] void sonde_nvtx_pop() { nvtxRangePop(); }
