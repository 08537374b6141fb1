// Whose code a function is, by the name of its module, its own name, or its source file.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace sonde::stacks {

enum class Origin : std::uint8_t {
  user,
  library,      ///< Thrust, CUB, Kokkos, RAJA, the C++ library's templates, and installed Python
                ///< packages
  interpreter,  ///< CPython's native functions
  threads,      ///< OpenMP's runtime
  system,       ///< the C, C++ and Fortran libraries, and the loader
  runtime,      ///< MPI and CUDA
  own,          ///< Sonde
};

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view one) { return text.starts_with(one); });
}

inline bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view one) { return text.find(one) != text.npos; });
}

/// It allocates nothing.
inline Origin origin_of_module(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto is_one_of = [&](std::initializer_list<std::string_view> stems) {
    // A Python wheel puts a hash after the stem of a library that it brings.
    return std::ranges::count(stems, name.substr(0, name.find_first_of(".-"))) > 0;
  };
  if (is_one_of({"libsonde"})) return Origin::own;
  if (is_one_of({"libmpi", "libmpich", "libmpifort", "libmpichfort", "libmpicxx", "libmpichcxx",
                 "libopen", "libpmix", "libucp", "libucs", "libuct", "libfabric", "libcuda",
                 "libcudart", "libcupti", "libnccl", "libcurand"}) ||
      starts_with_any(name, {"libmpi_", "libmpifort_", "libmca_", "mca_", "pmix_mca_", "libcublas",
                             "libcudnn", "libcufft", "libcusolver", "libcusparse", "libcutensor",
                             "libnvidia-", "libnvrtc", "libnvJitLink", "libnvshmem"}))
    return Origin::runtime;
  if (is_one_of({"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libstdc++", "libc++",
                 "libc++abi", "libgcc_s", "libgfortran", "libasan", "libtsan", "libffi", "ld",
                 "linux"}))
    return Origin::system;
  if (is_one_of({"libgomp", "libomp", "libiomp5"})) return Origin::threads;
  if (is_one_of({"python", "python3", "libpython3"})) return Origin::interpreter;
  if (starts_with_any(name, {"libkokkos", "libtrilinos_kokkos", "libRAJA", "libtorch", "libc10",
                             "libopenblas", "libmkl_", "libblis", "libtbb"}) ||
      contains_any(path, {"/site-packages/", "/dist-packages/", "/lib-dynload/"}))
    return Origin::library;
  return Origin::user;
}

/// Of a function in a module of the user's. `name` has no return type, and `file` may be empty.
inline Origin origin_of_function(std::string_view name, std::string_view file) {
  const auto is_call_of = [&](std::string_view library) {
    return name.starts_with(library) && name.size() > library.size() &&
           name[library.size()] >= 'A' && name[library.size()] <= 'Z';
  };
  // CUDA's runtime is usually linked statically, and MPI may be. A function of the user's that is
  // named like one of CUDA's has a file.
  if (starts_with_any(name, {"__cudart", "libcudart_static", "cudart::", "__cudaLaunchKernel"}) ||
      contains_any(name, {"__device_stub_"}) ||
      (file.empty() && (is_call_of("cuda") || is_call_of("MPI_") || is_call_of("PMPI_"))) ||
      file.ends_with("/cuda_runtime.h") ||
      contains_any(file, {".cudafe1.", "/include/crt/", "/ompi/mpi/cxx/"}))
    return Origin::runtime;
  if (name == "_start") return Origin::system;
  // An inlined function that has no external name is known only by its file.
  const bool is_library =
      starts_with_any(name, {"std::", "__gnu_cxx::", "thrust::", "cub::", "cuda::std::", "Kokkos::",
                             "RAJA::", "camp::", "desul::"}) ||
      contains_any(file, {"/include/c++/", "-linux-gnu/bits/", "/usr/include/bits/", "/lib/gcc/",
                          "/lib/clang/", "/include/thrust/", "/thrust/thrust/", "/include/cub/",
                          "/cub/cub/", "/include/cccl/", "/include/cuda/std/", "/include/cuda/__",
                          "/include/RAJA/", "/include/camp/"}) ||
      (file.ends_with(".hpp") &&
       starts_with_any(file.substr(file.rfind('/') + 1), {"Kokkos_", "KokkosExp_"}));
  return is_library ? Origin::library : Origin::user;
}

}  // namespace sonde::stacks
