// This library exports no lock function. It could not tell which runtime, or which version of a
// symbol, a call was meant for, and OMPT tells of a release only afterwards. Instead, each runtime
// gets wrappers of its own, and its symbols and the calls that are bound to it are pointed at them.
#include "sources/openmp/locks.hpp"

#include <dlfcn.h>

#include <mutex>
#include <utility>

#include "sources/openmp/waiters.hpp"
#include "support/loader.hpp"
#include "symbols/modules.hpp"

namespace sonde::openmp {
namespace {

/// The functions that get wrappers, and then those that are only called or looked for.
constexpr auto names = std::to_array<const char*>({
#define LOCK(name, Type, handler) #name,
#include "sources/openmp/locks.inc"
    "omp_test_lock", "omp_test_lock_", "omp_test_nest_lock", "omp_test_nest_lock_",
    "omp_get_num_threads", "__kmpc_fork_call"});

consteval std::size_t entry(std::string_view name) {
  std::size_t index = 0;
  while (names.at(index) != name) ++index;
  return index;
}

constexpr std::size_t wrapped = entry("omp_test_lock");

/// A runtime's own functions. They are stored before any call can reach a wrapper.
using Functions = std::array<core::Relaxed<void*>, names.size()>;
std::array<Functions, most_runtimes> runtimes;

/// LLVM's GOMP_ functions call its __kmpc_ ones, which then must not count a second time.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_in_runtime = false;

/// One call of a wrapper, which its handler passes on.
template <class Function>
struct Call {
  const Functions& runtime;
  Function* function;

  void operator()(auto... arguments) const {
    is_in_runtime = true;
    function(arguments...);
    is_in_runtime = false;
  }
  [[nodiscard]] bool is_llvm() const { return runtime[entry("__kmpc_fork_call")].get() != nullptr; }
  [[nodiscard]] bool is_alone() const {
    return reinterpret_cast<int (*)()>(runtime[entry("omp_get_num_threads")].get())() == 1;
  }
};

template <std::size_t test>
constexpr auto set = [](auto call, void* lock) {
  const auto try_to_set = reinterpret_cast<int (*)(void*)>(call.runtime[test].get());
  if (try_to_set == nullptr || try_to_set(lock) == 0) [[unlikely]]
    Lock::wait(lock, [&] { call(lock); });
};

constexpr auto unset = [](auto call, void* lock) {
  Lock::before_unset(lock);
  call.function(lock);
};

void enter(const void* name, auto call, auto... arguments) {
  CriticalSection* section = is_in_runtime ? nullptr : CriticalSection::named(name);
  if (section == nullptr) return call.function(arguments...);
  section->enter([&] { call(arguments...); });
}

void leave(const void* name, auto call, auto... arguments) {
  if (CriticalSection* section = CriticalSection::named(name)) section->before_leaving();
  call.function(arguments...);
}

// A section without a name goes by the place where the function that enters it is kept.
template <std::size_t start>
constexpr auto enter_unnamed = [](auto call) { enter(&call.runtime[start], call); };
template <std::size_t start>
constexpr auto leave_unnamed = [](auto call) { leave(&call.runtime[start], call); };

template <std::size_t name_at>
constexpr auto enter_named = [](auto call, auto... arguments) {
  enter(std::get<name_at>(std::tuple(arguments...)), call, arguments...);
};
template <std::size_t name_at>
constexpr auto leave_named = [](auto call, auto... arguments) {
  leave(std::get<name_at>(std::tuple(arguments...)), call, arguments...);
};

// Nothing tells whose turn it is in an ordered loop, so a thread has a row whenever it asks for it.
// LLVM's runtime passes the turn on at the end of the section, and GCC's at the end of a chunk.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool has_turn = false;
constexpr const void* turn = &runtimes;

void pass_turn() {
  if (std::exchange(has_turn, false) && is_traced()) release(Join::lock, link_of(turn));
}

constexpr auto await_turn = [](auto call, auto... arguments) {
  if (is_in_runtime || has_turn || call.is_alone()) return call.function(arguments...);
  wait_for(turn, "omp ordered", [&] { call(arguments...); });
  has_turn = true;
};

constexpr auto end_ordered = [](auto call, auto... arguments) {
  if (call.is_llvm()) pass_turn();
  call.function(arguments...);
};

constexpr auto end_chunk = [](auto call, auto... arguments) {
  pass_turn();
  return call.function(arguments...);
};

template <class Function>
struct Wrapper;

template <class Result, class... Parameters>
struct Wrapper<Result(Parameters...)> {
  template <std::size_t runtime, std::size_t index, const auto& handler>
  static Result of(Parameters... arguments) {
    using Function = Result(Parameters...);
    auto* function = reinterpret_cast<Function*>(runtimes[runtime][index].get());
    return handler(Call<Function>{runtimes[runtime], function}, arguments...);
  }
};

using Wrappers = std::array<void*, wrapped>;

template <std::size_t runtime = 0>
Wrappers wrappers_for(std::size_t number) {
  if constexpr (runtime + 1 < most_runtimes) {
    if (number != runtime) return wrappers_for<runtime + 1>(number);
  }
  return {
  // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LOCK(name, Type, handler) \
  reinterpret_cast<void*>(&Wrapper<Type>::of<runtime, entry(#name), handler>),
#include "sources/openmp/locks.inc"
  };
}

std::mutex patching;  ///< keeps two threads from changing the rights of one page

void replace_bound_calls(const symbols::Module& module, const Functions& functions,
                         const Wrappers& wrappers) {
  // This waits until the loader has finished with the module, and keeps it loaded.
  const std::unique_ptr<void, int (*)(void*)> handle(module.open(), ::dlclose);
  const link_map* map = nullptr;
  if (!handle || ::dlinfo(handle.get(), RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return;
  const std::optional<symbols::Linkage> linkage = symbols::linkage_at(map->l_ld);
  if (!linkage) return;
  const std::scoped_lock lock(patching);
  linkage->for_each_slot([&](const symbols::Linkage::Slot& slot) {
    if (!slot.is_import || slot.is_variable) return;
    const std::string_view name = slot.name;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (index < wrapped && *slot.place != nullptr && *slot.place == functions[index].get())
      linkage->fill(slot, wrappers[index]);
  });
}

/// False if the runtime's locks cannot be followed.
bool take_over(const void* function) {
  static constinit std::atomic<std::size_t> count = 0;
  const std::optional<symbols::Module> module = symbols::module_at(function);
  const std::optional<symbols::Linkage> linkage = symbols::linkage_at(function);
  const std::vector<symbols::Module> modules = symbols::loaded_modules();
  // Calls within the executable do not pass through the loader.
  if (!module || !linkage || module->path.empty()) return false;
  const std::size_t number = count++;
  void* handle = number < most_runtimes ? module->open() : nullptr;  // it stays loaded from now on
  if (handle == nullptr) return false;
  Functions& functions = runtimes[number];
  for (std::size_t index = 0; index < names.size(); ++index) {
    // This is the default version. The nest locks of OpenMP 2.5 have another, and are left alone.
    if (linkage->definition(names[index]) != nullptr)
      functions[index].set(support::find_symbol(handle, names[index]));
  }
  const Wrappers wrappers = wrappers_for(number);
  for (std::size_t index = 0; index < wrapped; ++index) {
    const std::scoped_lock lock(patching);
    if (!linkage->redefine_versions(names[index], functions[index].get(), wrappers[index]))
      return false;
  }
  for (const symbols::Module& user : modules) replace_bound_calls(user, functions, wrappers);
  return true;
}

}  // namespace

void follow_locks(const void* function) noexcept {
  const int errno_before = errno;
  bool is_followed = false;
  try {
    is_followed = take_over(function);
  } catch (const std::exception&) {
    is_followed = false;  // out of memory
  }
  if (!is_followed) {
    core::recorder().omit(model::feature::openmp,
                          "OpenMP runtimes in which waiting for a lock counts as work", 1);
  }
  errno = errno_before;
}

}  // namespace sonde::openmp
