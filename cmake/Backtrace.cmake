# libbacktrace reads DWARF. GCC brings it, in directories of its own, which Clang's driver searches
# for libraries too.
find_library(SONDE_BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
cmake_path(GET SONDE_BACKTRACE_LIBRARY PARENT_PATH backtrace_directory)
find_file(SONDE_BACKTRACE_HEADER backtrace.h HINTS "${backtrace_directory}/include" "${backtrace_directory}/../include")

add_library(sonde_backtrace INTERFACE)
if(SONDE_BACKTRACE_LIBRARY AND SONDE_BACKTRACE_HEADER)
  set(backtrace_definitions SONDE_WITH_BACKTRACE=1 SONDE_BACKTRACE_HEADER="${SONDE_BACKTRACE_HEADER}")
  target_link_libraries(sonde_backtrace INTERFACE ${SONDE_BACKTRACE_LIBRARY})
  target_link_options(sonde_backtrace INTERFACE LINKER:--wrap=dl_iterate_phdr)
else()
  set(backtrace_definitions SONDE_WITH_BACKTRACE=0)
  string(APPEND summary "  No libbacktrace.a, which comes with GCC: reports give functions, but no source lines\n")
endif()
