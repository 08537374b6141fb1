// The CUPTI that the source uses. A process has room for only one, so it is the program's own if
// the program has loaded one, which may be older than the headers. So functions are looked up.
#pragma once

#include <cupti.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>

#include "support/loader.hpp"
#include "symbols/modules.hpp"

namespace sonde::cuda {

inline bool is_cupti(const symbols::Module& module) {
  return module.name().starts_with("libcupti");
}

/// Constant once it has been chosen, so any thread may use it.
class Cupti {
 public:
  /// A function that the library lacks returns CUPTI_ERROR_NOT_SUPPORTED.
  template <class Signature>
  struct Function {
    Signature* address;

    CUptiResult operator()(auto... arguments) const {
      return address != nullptr ? address(arguments...) : CUPTI_ERROR_NOT_SUPPORTED;
    }
  };

  /// Null if the library lacks the function.
  [[nodiscard]] void* find(const char* name) const {
    void* found = handle != nullptr ? support::find_symbol(handle, name) : nullptr;
    return found;
  }

  /// The same, but never a stand-in of Sonde's.
  [[nodiscard]] void* own(const char* name) const {
    const auto* claim = std::ranges::find(claims, std::string_view(name));
    return claim != claims.end() ? own_claims.at(claim - claims.begin()) : find(name);
  }

  [[nodiscard]] const char* name_of(CUptiResult result) const {
    const char* name = "an unknown error";
    GetResultString(result, &name);
    return name;
  }

  /// Libraries of CUPTI that were loaded later than this one, and cannot work beside it.
  [[nodiscard]] std::size_t later_copies() const {
    const std::size_t copies = std::ranges::count_if(symbols::loaded_modules(), is_cupti);
    return copies - std::min(copies, first_copies);
  }

  void* handle = nullptr;
  symbols::Module module;
  std::uint32_t version = 0;  ///< as CUPTI_API_VERSION
  bool is_the_programs = false;
  std::size_t first_copies = 0;

  /// The functions by which a client takes the GPU's counters.
  static constexpr std::array claims{"cuptiProfilerInitialize", "cuptiPCSamplingEnable",
                                     "cuptiPmSamplingEnable"};
  std::array<void*, claims.size()> own_claims{find(claims[0]), find(claims[1]), find(claims[2])};

  // The functions below stay CUPTI's own when the program's calls are redirected.
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define SONDE_CUPTI_FUNCTION(name)                                \
  Function<decltype(cupti##name)> name {                          \
    reinterpret_cast<decltype(&cupti##name)>(find("cupti" #name)) \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  SONDE_CUPTI_FUNCTION(ActivityDisable);
  SONDE_CUPTI_FUNCTION(ActivityDisableContext);
  SONDE_CUPTI_FUNCTION(ActivityEnable);
  SONDE_CUPTI_FUNCTION(ActivityEnableAndDump);
  SONDE_CUPTI_FUNCTION(ActivityEnableContext);
  SONDE_CUPTI_FUNCTION(ActivityFlushAll);
  SONDE_CUPTI_FUNCTION(ActivityFlushPeriod);
  SONDE_CUPTI_FUNCTION(ActivityGetNextRecord);
  SONDE_CUPTI_FUNCTION(ActivityGetNumDroppedRecords);
  SONDE_CUPTI_FUNCTION(ActivityRegisterCallbacks);
  SONDE_CUPTI_FUNCTION(ActivityRegisterTimestampCallback);
  SONDE_CUPTI_FUNCTION(ActivitySetAttribute);
  SONDE_CUPTI_FUNCTION(EnableCallback);
  SONDE_CUPTI_FUNCTION(EnableDomain);
  SONDE_CUPTI_FUNCTION(GetCallbackName);
  SONDE_CUPTI_FUNCTION(GetContextId);
  SONDE_CUPTI_FUNCTION(GetDeviceId);
  SONDE_CUPTI_FUNCTION(GetResultString);
  SONDE_CUPTI_FUNCTION(GetStreamIdEx);
  SONDE_CUPTI_FUNCTION(Subscribe);
  SONDE_CUPTI_FUNCTION(Unsubscribe);
#undef SONDE_CUPTI_FUNCTION
  using GraphExecId = CUptiResult(CUgraphExec, std::uint32_t*);  // since CUDA 12.3
  Function<GraphExecId> GetGraphExecId{reinterpret_cast<GraphExecId*>(find("cuptiGetGraphExecId"))};
};

inline std::uint32_t version_of(void* library) {
  std::uint32_t version = 0;
  if (void* get = library != nullptr ? support::find_symbol(library, "cuptiGetVersion") : nullptr)
    reinterpret_cast<decltype(&cuptiGetVersion)>(get)(&version);
  return version;
}

/// From CUDA 11.8 to 13, a new version of a record has only added fields.
inline bool has_known_records(std::uint32_t version) { return version >= 18 && version < 140000; }

inline Cupti* choose() {
  const std::vector<symbols::Module> modules = symbols::loaded_modules();
  const auto own = std::ranges::find_if(modules, [](const symbols::Module& module) {
    return module.holds(reinterpret_cast<void*>(&choose));
  });
  void* handle = nullptr;
  for (auto module = modules.begin(); module != own && handle == nullptr; ++module) {
    void* candidate = is_cupti(*module) ? module->open() : nullptr;
    if (has_known_records(version_of(candidate))) handle = candidate;
  }
  if (handle == nullptr) handle = own->open();  // which finds the CUPTI that Sonde is linked to
  const void* inside = handle != nullptr ? support::find_symbol(handle, "cuptiSubscribe") : nullptr;
  const auto chosen = std::ranges::find_if(
      modules, [&](const symbols::Module& module) { return module.holds(inside); });
  return new Cupti{handle, chosen != modules.end() ? *chosen : symbols::Module{},
                   version_of(handle), chosen < own,
                   static_cast<std::size_t>(std::ranges::count_if(modules, is_cupti))};
}

inline const Cupti& cupti() {
  static const Cupti* const chosen = choose();
  return *chosen;
}

template <class Parameters>
const Parameters& arguments_of(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

}  // namespace sonde::cuda
