# Languages, flags, and the helper that internal libraries are made with.
# Inside another project, plain variables stay in Sonde's directories, but the cache is shared.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# libsonde loads its modules by name from its own directory, and `sonde run` looks in ../lib.
set(tree "${PROJECT_BINARY_DIR}")
get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(is_multi_config)
  string(APPEND tree "/$<CONFIG>")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${tree}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${tree}/lib")
foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${config} config)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${config} "${tree}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${config} "${tree}/lib")
  set(CMAKE_${config}_POSTFIX "")
endforeach()
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The profiler's only device code is that of `sonde calibrate`, which a parent project is spared.
set(with_device_code OFF)
if(SONDE_CUDA AND (SONDE_MINIAPPS OR PROJECT_IS_TOP_LEVEL))
  set(with_device_code ON)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which does not know that nvcc has C++20
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # This machine's GPUs; on a login node, Ampere and Hopper, with PTX for later ones.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
    string(REPLACE "." "" capabilities "${capabilities}")
    list(REMOVE_DUPLICATES capabilities)
    if(failed OR NOT capabilities)
      set(capabilities 80-real 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
endif()

add_library(sonde_options INTERFACE)
target_include_directories(sonde_options INTERFACE "${PROJECT_SOURCE_DIR}")
# Kokkos sends C++ files through nvcc, whose output the host compiler finds much to warn about.
set(on_host "$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:SONDE_THROUGH_NVCC>>>>")
target_compile_options(sonde_options INTERFACE
  "$<${on_host}:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;--expt-relaxed-constexpr;-lineinfo>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  # These see overlapping and stray copies in plain uses of std::string and std::vector.
  target_compile_options(sonde_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-array-bounds>")
endif()
# A parent project with no build type would measure the profiler rather than itself.
if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  target_compile_options(sonde_options INTERFACE "$<$<CONFIG:>:-O2>")
endif()
if(SONDE_SANITIZE)
  target_compile_options(sonde_options INTERFACE
    "$<${on_host}:-fsanitize=${SONDE_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  target_compile_definitions(sonde_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(sonde_options INTERFACE -fsanitize=${SONDE_SANITIZE})
endif()
if(SONDE_WERROR)
  target_compile_options(sonde_options INTERFACE
    "$<${on_host}:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

function(sonde_internal_library target)
  add_library(${target} STATIC ${ARGN})
  target_link_libraries(${target} PUBLIC sonde_options sonde_fmt)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endfunction()
