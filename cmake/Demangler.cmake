# The C++ library demangles no symbol of more than 1,024 characters. GCC's sanitizer libraries hold the
# same demangler, from libiberty, with the entry point that lifts the limit. Only that one object is
# linked, since the rest of the archive would replace functions of the C library.
find_library(SONDE_DEMANGLER_ARCHIVE libubsan.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
set(demangler_object "${PROJECT_BINARY_DIR}/cp-demangle.o")
if(SONDE_DEMANGLER_ARCHIVE AND NOT EXISTS "${demangler_object}")
  execute_process(COMMAND "${CMAKE_AR}" x "${SONDE_DEMANGLER_ARCHIVE}" cp-demangle.o
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" ERROR_QUIET)
endif()

if(EXISTS "${demangler_object}")
  set(demangler_definitions SONDE_WITH_DEMANGLER=1)
else()
  set(demangler_object "")
  set(demangler_definitions SONDE_WITH_DEMANGLER=0)
  string(APPEND summary "  No libubsan.a, which comes with GCC: symbols of over 1,024 characters are not demangled\n")
endif()
