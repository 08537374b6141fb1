# A project that uses an installed Sonde. PARTS are the components that it asks for.
cmake_minimum_required(VERSION 3.18)
project(consumer C)
if(fortran IN_LIST PARTS)
  enable_language(Fortran)
endif()

find_package(Sonde ${WANTED_VERSION} REQUIRED COMPONENTS ${PARTS})

add_executable(c_guest ../../programs/c_guest.c)
target_link_libraries(c_guest PRIVATE Sonde::sonde)

if(mpi IN_LIST PARTS)
  find_package(MPI REQUIRED)
  add_executable(mpi_guest mpi_guest.c)
  target_link_libraries(mpi_guest PRIVATE MPI::MPI_C Sonde::mpi)  # the order must not matter
endif()

if(openmp IN_LIST PARTS)
  find_package(OpenMP REQUIRED)
  add_executable(openmp_guest openmp_guest.c)
  target_link_libraries(openmp_guest PRIVATE OpenMP::OpenMP_C Sonde::openmp)
endif()

if(fortran IN_LIST PARTS)
  add_executable(fortran_guest guest.f90)
  target_link_libraries(fortran_guest PRIVATE Sonde::fortran)
endif()
