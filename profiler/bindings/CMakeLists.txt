target_sources(sonde PRIVATE entries.cpp)

include("${PROJECT_SOURCE_DIR}/cmake/SondeFortran.cmake")
sonde_add_fortran_module("${CMAKE_CURRENT_SOURCE_DIR}/sonde.f90")  # for a parent project
install(FILES sonde.f90 DESTINATION include/sonde)

install(FILES python/sonde/__init__.py python/sonde/py.typed DESTINATION lib/python/sonde)
