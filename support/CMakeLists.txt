sonde_internal_library(sonde_support text.cpp whole_file.cpp)
