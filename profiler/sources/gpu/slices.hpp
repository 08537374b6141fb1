// Names the GPU's work for the trace.
#pragma once

#include "core/recorder.hpp"
#include "sources/gpu/record.hpp"
#include "support/function_names.hpp"

namespace sonde::gpu {

/// An Attribution::Tracer. The attribution's lock guards the cache of names.
inline void trace_slice(const Record& record, CorrelationId launch) {
  static auto& kernels = *new std::map<std::string, std::string>;
  const auto [name, is_new] = kernels.try_emplace(record.activity.kernel);
  if (is_new) name->second = support::demangled(name->first);
  core::recorder().gpu().trace_work(
      {record.device, record.stream, record.activity.frame(name->second), launch,
       static_cast<std::int64_t>(record.start_ns), static_cast<std::int64_t>(record.end_ns)});
}

}  // namespace sonde::gpu
