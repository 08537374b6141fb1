# Run at every build, with ROOT, OUTPUT, VERSION, COMPILER and FLAGS. It leaves a current header alone.
if(EXISTS "${ROOT}/.git")
  execute_process(COMMAND git -C "${ROOT}" describe --always --dirty --abbrev=12 --exclude=*
    OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
string(STRIP "${FLAGS}" FLAGS)
configure_file("${CMAKE_CURRENT_LIST_DIR}/sonde_build.hpp.in" "${OUTPUT}" @ONLY)
