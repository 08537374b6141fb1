# A project in Fortran that was written for Caliper, and knows nothing of Sonde.
cmake_minimum_required(VERSION 3.12)
project(caliper_fortran Fortran)

find_package(caliper REQUIRED)
add_executable(guest guest.f90)
target_link_libraries(guest caliper)
