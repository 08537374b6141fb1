// Part of each module, in place of libstdc++'s own definitions; see core/exception_state.cpp.
extern "C" void* sonde_detail_exception_state() noexcept;

extern "C" void* __cxa_get_globals() noexcept { return sonde_detail_exception_state(); }
extern "C" void* __cxa_get_globals_fast() noexcept { return sonde_detail_exception_state(); }
