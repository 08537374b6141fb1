// The CUPTI that the source uses. A process has room for only one, so it is the program's own if
// the program has loaded one, which may be older than the headers. So functions are looked up.
#pragma once

#include <cupti.h>

#include <string>

#include "symbols/modules.hpp"

namespace sonde::cuda {

/// Constant once it has been chosen, so any thread may use it.
class Cupti {
 public:
  /// A function that the library lacks returns CUPTI_ERROR_NOT_SUPPORTED.
  template <class Signature>
  struct Function {
    Signature* address;

    template <class... Arguments>
    CUptiResult operator()(Arguments... arguments) const {
      return address != nullptr ? address(arguments...) : CUPTI_ERROR_NOT_SUPPORTED;
    }
  };

  /// Null if the library lacks the function.
  [[nodiscard]] void* find(const char* name) const;
  [[nodiscard]] const char* name_of(CUptiResult result) const;
  /// Libraries of CUPTI that were loaded later than this one, and cannot work beside it.
  [[nodiscard]] std::size_t later_copies() const;

  void* handle = nullptr;
  symbols::Module module;
  std::uint32_t version = 0;  ///< as CUPTI_API_VERSION
  bool is_the_programs = false;
  std::size_t first_copies = 0;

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

const Cupti& cupti();

template <class Parameters>
const Parameters& arguments_of(const CUpti_CallbackData& call) {
  return *static_cast<const Parameters*>(call.functionParams);
}

}  // namespace sonde::cuda
