// What every picture of a trace needs: the titles of its slices, and which events an arrow joins.
#pragma once

#include "analysis/kernel_names.hpp"
#include "model/trace.hpp"

namespace sonde::analysis {

/// As in `MPI_Recv at exchange halo.cpp:40`. A kernel with a long name has its short one.
inline std::string slice_title(const model::Frame& frame, const KernelNames& kernels) {
  const std::string name = kernels.fitted(frame);
  return frame.location.is_call_site() ? name + " at " + frame.location.text() : name;
}

/// A hash that is the same at both ends of a message or a launch, each given with its own rank.
inline std::uint64_t arrow_id(const model::Event& event, int rank) {
  using enum model::EventKind;
  const auto hash_of = [](auto... parts) {
    const std::array words{static_cast<std::uint64_t>(parts)...};
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(words.data()), sizeof words});
  };
  if (event.kind == launch || event.kind == arrival) return hash_of(rank, event.link);
  const bool is_send = event.kind == send;
  return hash_of(is_send ? rank : event.peer, is_send ? event.peer : rank, event.communicator,
                 event.tag, event.link);
}

}  // namespace sonde::analysis
