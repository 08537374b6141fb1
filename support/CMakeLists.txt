sonde_internal_library(sonde_support machine.cpp text.cpp whole_file.cpp)
