# Sonde's libraries are loaded into other people's programs, and the first libstdc++ that a process
# loads is the one that all of it gets. A program that brings a newer one, as conda's SciPy does, would
# then not start. So each library has a private copy, and also one of fmt, which needs libstdc++.
include(CheckSourceCompiles)
block(PROPAGATE with_private_runtime)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_FLAGS -fPIC)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared -static-libstdc++)
  check_source_compiles(CXX "#include <locale>\nint main() { throw std::locale(); }" SONDE_HAS_STATIC_LIBSTDCXX)
  set(with_private_runtime OFF)
  if(SONDE_HAS_STATIC_LIBSTDCXX AND NOT SONDE_SANITIZE)  # a sanitizer stands in front of the shared one
    set(with_private_runtime ON)
  endif()
endblock()

# Header-only fmt adds about three seconds to every file. But what must be instantiated to compile it
# once depends on its version.
if(with_private_runtime AND fmt_VERSION VERSION_LESS 11)
  add_library(sonde_fmt STATIC "${PROJECT_SOURCE_DIR}/support/fmt_library.cpp")
  target_include_directories(sonde_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(sonde_fmt PRIVATE cxx_std_20)
  set_target_properties(sonde_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
else()
  add_library(sonde_fmt INTERFACE)
  target_link_libraries(sonde_fmt INTERFACE fmt::fmt)
  if(with_private_runtime)
    set(runtime_definitions FMT_HEADER_ONLY)
  endif()
endif()

add_library(sonde_runtime INTERFACE)
target_link_libraries(sonde_runtime INTERFACE sonde_fmt)
if(with_private_runtime)
  target_link_options(sonde_runtime INTERFACE -static-libstdc++ LINKER:--gc-sections)
elseif(NOT SONDE_SANITIZE)
  string(APPEND summary
    "  No libstdc++.a: 'sonde run' fails for programs that need a newer libstdc++ than the compiler's\n")
endif()
