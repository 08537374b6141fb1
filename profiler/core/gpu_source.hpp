// The boundary between the core and the CUDA source, which is a library of its own, loaded on
// demand. Both sides are built together; this is no public interface.
#pragma once

#include <map>
#include <optional>

#include "core/paths.hpp"

namespace sonde::core {

/// What the core does for a source.
struct SourceHost {
  /// Opens a row for an API call on this thread. Returns its path, or nothing if it opened none.
  std::optional<PathId> (*begin_call)(std::string_view name) noexcept;
  void (*end_call)(std::string_view name) noexcept;
  PathId (*parent_of)(PathId path);
};

struct GpuFindings {
  std::string problem;  ///< why nothing could be measured; empty if it could
  std::map<PathId, model::GpuWork> work;
  /// The union of the work at or below each path that has any, where it is known.
  std::map<PathId, std::uint64_t> busy_ns;
  model::GpuLosses losses;
};

/// One recording's view of the GPU: the work that was launched while it was listening.
class GpuListener {
 public:
  virtual ~GpuListener() = default;

  /// Why nothing can be measured, as far as is known without starting CUDA; empty if it can.
  [[nodiscard]] virtual std::string problem() const = 0;
  virtual void track_busy_time() = 0;
  /// Does not wait for the GPU.
  virtual void listen(bool on) = 0;
  /// Waits for the GPU.
  virtual GpuFindings collect() = 0;
};

/// The one symbol that the source's library exports. The caller owns the listener.
using OpenGpuListener = GpuListener*(const SourceHost& host);

/// For when there is no source.
class AbsentGpu final : public GpuListener {
 public:
  explicit AbsentGpu(std::string why) : why_(std::move(why)) {}
  [[nodiscard]] std::string problem() const override { return why_; }
  void track_busy_time() override {}
  void listen(bool /*on*/) override {}
  GpuFindings collect() override { return {why_, {}, {}, {}}; }

 private:
  std::string why_;
};

}  // namespace sonde::core
