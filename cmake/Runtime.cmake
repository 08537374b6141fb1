# Sonde's libraries are loaded into other people's programs, and the first libstdc++ that a process
# loads is the one that all of it gets. A program that brings a newer one, as conda's SciPy does, would
# then not start. So each library has a private copy, and takes fmt, which needs libstdc++, as headers.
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

add_library(sonde_runtime INTERFACE)
if(with_private_runtime)
  set(runtime_definitions FMT_HEADER_ONLY)
  target_link_options(sonde_runtime INTERFACE -static-libstdc++ LINKER:--gc-sections)
elseif(NOT SONDE_SANITIZE)
  string(APPEND summary
    "  No libstdc++.a: 'sonde run' fails for programs that need a newer libstdc++ than the compiler's\n")
endif()
