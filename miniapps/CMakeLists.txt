include(../cmake/Miniapp.cmake)

# Line tables, so that reports can name the lines of a miniapp. They change no code.
add_compile_options($<$<CONFIG:Release>:$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-g1>)

add_subdirectory(common)
add_subdirectory(lookup)
add_subdirectory(xsbench)
add_subdirectory(rsbench)
add_subdirectory(stencil)
add_subdirectory(acoustic)
add_subdirectory(heat)
add_subdirectory(transfer)
