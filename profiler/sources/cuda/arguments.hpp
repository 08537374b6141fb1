// What the arguments of some driver calls say.
#pragma once

#include <optional>

#include "sources/cuda/api_call.hpp"
#include "sources/cuda/contexts.hpp"
#include "sources/cuda/cupti.hpp"

namespace sonde::cuda {

/// Whether a copy or a memset has any bytes; nothing for the rarer forms.
std::optional<bool> has_bytes(const ApiCall& call, const CUpti_CallbackData& info);

/// The contexts that a call may destroy. It may be a call of the runtime.
Contexts::Choice doomed_by(const ApiCall& call, const CUpti_CallbackData& info);

/// The context that cuCtxSynchronize waits for.
CUcontext awaited_by(const CUpti_CallbackData& info);

}  // namespace sonde::cuda
