// The sources that gather by themselves, and are asked for their findings at a flush.
#pragma once

#include <map>

#include "core/paths.hpp"

namespace sonde::core {

struct GpuFindings {
  std::string problem;  ///< why nothing could be measured; empty if it could
  std::map<PathId, model::GpuWork> work;
  /// The union of the work at or below each path that has any, where it is known.
  std::map<PathId, std::uint64_t> busy_ns;
  model::GpuLosses losses;
  std::map<PathId, model::Tallies> tallies;
  bool knows_gaps = false;
  model::Omissions omissions{};
};

enum class Moment : std::uint8_t {
  final,    ///< wait for the GPU
  interim,  ///< take what has finished, and disturb nothing
};

/// One recording's view of the GPU: the work that was launched while it was listening.
class GpuListener {
 public:
  virtual ~GpuListener() = default;

  /// Why nothing can be measured, as far as is known without starting CUDA; empty if it can.
  [[nodiscard]] virtual std::string problem() const = 0;
  virtual void track_busy_time() = 0;
  /// Its work goes into the trace too.
  virtual void trace() = 0;
  /// Does not wait for the GPU.
  virtual void listen(bool on) = 0;
  /// Records should not wait long for others.
  virtual void hurry() = 0;
  virtual GpuFindings collect(Moment moment) = 0;
};

struct SampleFindings {
  std::vector<model::Frame> frames;
  std::map<PathId, std::map<model::Stack, model::Samples>> samples;
  std::uint64_t dropped = 0;
  model::Omissions omissions{};
};

struct Sampling {
  unsigned frequency = 0;  ///< in Hz; 0 is off
  bool with_callers = false;
};

/// One recording's samples.
class SampleListener {
 public:
  virtual ~SampleListener() = default;
  virtual void listen(Sampling sampling) = 0;
  virtual SampleFindings collect() = 0;
};

/// What those sources' libraries export. The caller owns the listener.
template <class Listener>
using OpenListener = Listener*();

/// For when there is no source.
class AbsentGpu final : public GpuListener {
 public:
  explicit AbsentGpu(std::string why) : why_(std::move(why)) {}
  [[nodiscard]] std::string problem() const override { return why_; }
  void track_busy_time() override {}
  void trace() override {}
  void listen(bool /*on*/) override {}
  void hurry() override {}
  GpuFindings collect(Moment /*moment*/) override { return {why_, {}, {}, {}, {}}; }

 private:
  std::string why_;
};

}  // namespace sonde::core
