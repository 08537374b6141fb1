#include <cxxabi.h>
#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "support/function_names.hpp"
#include "support/numbers.hpp"

#if SONDE_WITH_DEMANGLER
// libiberty's demangler, under the names that GCC's sanitizers give it and the functions it calls.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
int __asan_cplus_demangle_v3_callback(const char* symbol, int options,
                                      void (*put)(const char*, std::size_t, void*), void* state);

int __asan_internal_memcmp(const void* a, const void* b, std::size_t bytes) {
  return std::memcmp(a, b, bytes);
}
void* __asan_internal_memcpy(void* to, const void* from, std::size_t bytes) {
  return std::memcpy(to, from, bytes);
}
void* __asan_internal_memset(void* to, int value, std::size_t bytes) {
  return std::memset(to, value, bytes);
}
int __asan_internal_strcmp(const char* a, const char* b) { return std::strcmp(a, b); }
int __asan_internal_strncmp(const char* a, const char* b, std::size_t most) {
  return std::strncmp(a, b, most);
}
std::size_t __asan_internal_strlen(const char* text) { return std::strlen(text); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif

namespace sonde::support {
namespace {

constexpr std::size_t longest_of_library = 1024;

#if SONDE_WITH_DEMANGLER
constexpr std::size_t longest_symbol = std::size_t{1} << 15U;
/// A symbol can refer back to its own parts, so its text can grow exponentially.
constexpr std::size_t longest_text = std::size_t{1} << 19U;

struct Job {
  const std::string& symbol;
  std::string text;
};

void* demangle_job(void* state) {
  constexpr int with_parameters = 1;
  constexpr int without_limit = 1 << 18;
  const auto put = [](const char* piece, std::size_t bytes, void* text) {
    if (static_cast<std::string*>(text)->append(piece, bytes).size() > longest_text)
      throw std::bad_alloc();  // the demangler holds nothing but its stack
  };
  auto& [symbol, text] = *static_cast<Job*>(state);
  try {
    if (__asan_cplus_demangle_v3_callback(symbol.c_str(), with_parameters | without_limit, put,
                                          &text) == 0)
      text.clear();
  } catch (const std::bad_alloc&) {
    text.clear();
  }
  return nullptr;
}

/// Empty on failure. The demangler's tables are on the stack, and one grows with the square of the
/// symbol's length, so the work is done on a thread whose stack is known to be large enough.
std::string demangled_without_limit(const std::string& symbol) {
  if (symbol.size() > longest_symbol) return "";
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, (8U << 20U) + 4 * symbol.size() * symbol.size());
  Job job{symbol, {}};
  pthread_t thread{};
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = ::pthread_create(&thread, &attributes, demangle_job, &job);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ::pthread_attr_destroy(&attributes);
  if (error == 0) ::pthread_join(thread, nullptr);
  return std::move(job.text);
}
#else
std::string demangled_without_limit(const std::string& /*symbol*/) { return ""; }
#endif

/// With relocatable device code, nvcc puts `__nv_static_N_`, N characters and `_` before the symbol
/// of a kernel that has internal linkage.
std::string_view without_static_prefix(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  const std::size_t end = symbol.find('_', prefix.size());
  const auto length = number_in<std::uint16_t>(symbol.substr(prefix.size(), end - prefix.size()));
  const bool is_whole = end != symbol.npos && length && end + *length + 2 < symbol.size();
  return is_whole ? symbol.substr(end + *length + 2) : symbol;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  std::string bare(without_static_prefix(symbol));
  if (!bare.starts_with("_Z")) return bare;  // else a C function named "f" would become "float"
  if (bare.size() > longest_of_library) {
    std::string text = demangled_without_limit(bare);
    return text.empty() ? symbol : text;
  }
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : symbol;
}

}  // namespace sonde::support
