#include "model/frame.hpp"

#include <algorithm>
#include <charconv>

#include "model/names.hpp"

namespace sonde::model {
namespace {

using enum FrameKind;

/// Of the rows of a source that has no entry in names::kinds, by FrameKind.
constexpr auto suffixes = std::to_array<std::string_view>(
    {"_region", "_loop", "", "_gpu_call", "_parallel", "_task", "_barrier", "_caller"});
constexpr std::string_view attribute_prefix = "sonde.kind.";

const names::Kind* entry_of(const Frame& frame) {
  const auto* found = std::ranges::find_if(names::kinds, [&](const names::Kind& one) {
    return one.kind == frame.kind && one.source == frame.source;
  });
  return found != names::kinds.end() ? found : nullptr;
}

Roles roles_of_cuda(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  if (name == names::own_pause) return role::own;
  Roles roles = 0;
  if (name == "cudaFree" || name == "cudaSetDevice" || name == "cudaInitDevice" ||
      name.starts_with("cuCtx"))
    roles |= role::initialise;
  if (has("Launch")) roles |= role::launch;
  if (has("Graph")) roles |= role::graph;
  if (name.ends_with("Async")) roles |= role::asynchronous;
  if (name.ends_with("Synchronize")) roles |= role::wait;
  if (name.ends_with("StreamQuery") || name.ends_with("EventQuery")) roles |= role::poll;
  if (has("Malloc") || has("MemAlloc") || has("HostAlloc") || has("HostRegister"))
    roles |= role::allocate;
  if (has("Free") || has("HostUnregister")) roles |= role::free;
  return roles;
}

Roles roles_of_mpi(std::string_view name) {
  if (name.starts_with("MPI_Init") || name == "MPI_Finalize") return role::initialise;
  if (name == "MPI_Probe" || name == "MPI_Mprobe") return role::receive | role::probe;
  if (name.ends_with("Recv") || name.ends_with("robe") || name == "MPI_Mrecv") return role::receive;
  return name.starts_with("MPI_Test") ? role::poll : 0;
}

bool is_lock(std::string_view name) {
  return name == "omp critical" || name == "omp lock" || name == "omp ordered";
}

}  // namespace

std::string Location::line_text() const {
  if (line > 0) return std::string(file.substr(file.rfind('/') + 1)) + ':' + std::to_string(line);
  std::array<char, 8> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), offset, 16).ptr;
  return offset > 0 ? "+0x" + std::string(digits.data(), end) : "";
}

std::string Location::text() const {
  return std::string(function).append(line > 0 && !function.empty() ? " " : "") + line_text();
}

std::string_view Frame::title() const {
  constexpr std::array copies{"memcpy", "memcpy to GPU", "memcpy to host", "memcpy on GPU",
                              "memcpy on host"};
  if (kind == copy) return names::of(copies, direction);
  if (kind == memset) return "memset";
  return kind == function && name.empty() ? "(no symbol)" : name;
}

Frame with_known_roles(Frame frame) {
  if (frame.kind == gpu_call) frame.roles |= roles_of_cuda(frame.name);
  if (frame.is_mpi_call()) frame.roles |= roles_of_mpi(frame.name);
  if (frame.kind == barrier && is_lock(frame.name)) frame.roles |= role::wait;
  if (frame.kind == kernel && frame.name.starts_with("nccl")) frame.roles |= role::communicate;
  return frame;
}

Frame frame_named(std::string_view name) {
  const auto is_call_of = [&](std::string_view library) {
    return name.starts_with(library) && name.size() > library.size() &&
           name[library.size()] >= 'A' && name[library.size()] <= 'Z';
  };
  if (is_call_of("cuda") || is_call_of("cu")) return frame_of_kind("cuda_api", name);
  return frame_of_kind(is_call_of("MPI_") ? "mpi" : "region", name);
}

std::string kind_name(const Frame& frame) {
  if (const names::Kind* entry = entry_of(frame)) return std::string(entry->name);
  return std::string(frame.source).append(names::of(suffixes, frame.kind));
}

std::string kind_attribute(const Frame& frame) {
  const names::Kind* entry = entry_of(frame);
  return entry != nullptr ? std::string(entry->attribute)
                          : std::string(attribute_prefix) + kind_name(frame);
}

Frame frame_of_kind(std::string_view kind, std::string_view name) {
  const auto* known = std::ranges::find(names::kinds, kind, &names::Kind::name);
  if (known != names::kinds.end()) return with_known_roles({known->kind, name, known->source});
  for (std::size_t index = 0; index < suffixes.size(); ++index) {
    const std::size_t length = suffixes[index].size();
    if (length > 0 && kind.size() > length && kind.ends_with(suffixes[index]))
      return {static_cast<FrameKind>(index), name, kind.substr(0, kind.size() - length)};
  }
  return {call, name, kind};
}

Frame frame_of_attribute(std::string_view attribute, std::string_view name) {
  if (attribute.starts_with(attribute_prefix))
    return frame_of_kind(attribute.substr(attribute_prefix.size()), name);
  if (attribute.ends_with(".runtimeAPI") || attribute.ends_with(".driverAPI"))
    return frame_of_kind("cuda_api", name);
  const auto* known = std::ranges::find(names::kinds, attribute, &names::Kind::attribute);
  return frame_of_kind(known != names::kinds.end() ? known->name : "region", name);
}

}  // namespace sonde::model
