# sonde_miniapp(PROGRAM USES library SOURCES file... [CUDA file...] [KOKKOS file...] [KOKKOS_USES library])
#
# Builds and installs PROGRAM from main.cpp. All other files go into the library <program>_core, in lower
# case, which tests can link. Those after CUDA and KOKKOS are built only where this build has that model.
# The Kokkos files link KOKKOS_USES in place of USES.
function(sonde_miniapp program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "USES;KOKKOS_USES" "SOURCES;CUDA;KOKKOS")
  string(TOLOWER ${program} name)
  sonde_internal_library(${name}_core ${arg_SOURCES})
  target_link_libraries(${name}_core PUBLIC ${arg_USES})
  if(SONDE_CUDA AND arg_CUDA)
    target_sources(${name}_core PRIVATE ${arg_CUDA})
  endif()
  if(kokkos_space AND arg_KOKKOS)
    if(NOT arg_KOKKOS_USES)
      set(arg_KOKKOS_USES ${arg_USES})
    endif()
    sonde_kokkos_library(${name}_kokkos ${arg_KOKKOS})
    target_link_libraries(${name}_kokkos PUBLIC ${arg_KOKKOS_USES})
    target_link_libraries(${name}_core PRIVATE ${name}_kokkos)
  endif()

  add_executable(${program} main.cpp)
  target_link_libraries(${program} PRIVATE ${name}_core)
  install(TARGETS ${program} RUNTIME DESTINATION bin)
endfunction()
