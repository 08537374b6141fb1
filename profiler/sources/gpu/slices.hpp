// Names the GPU's work for the trace.
#pragma once

#include "core/recorder.hpp"
#include "sources/gpu/record.hpp"
#include "support/function_names.hpp"

namespace sonde::gpu {

/// An Attribution::Tracer. The attribution's lock guards the cache of names.
inline void trace_slice(const Record& record, CorrelationId launch) {
  constexpr std::array copies{"memcpy", "memcpy to GPU", "memcpy to host", "memcpy on GPU",
                              "memcpy on host"};
  static auto& kernels = *new std::map<std::string, std::string>;
  const Activity& work = record.activity;
  std::string_view name =
      work.kind == Kind::memset ? "memset" : copies.at(static_cast<std::size_t>(work.direction));
  if (work.kind == Kind::kernel) {
    const auto [known, is_new] = kernels.try_emplace(work.kernel);
    if (is_new) known->second = support::demangled(work.kernel);
    name = known->second;
  }
  core::recorder().gpu().trace_work({record.device, record.stream, name, launch,
                                     static_cast<std::int64_t>(record.start_ns),
                                     static_cast<std::int64_t>(record.end_ns)});
}

}  // namespace sonde::gpu
