// Launches the kernels of the time loop one by one, or as CUDA graphs. A graph is captured the
// first time that its passes are made. After that the same code runs without its launches, only to
// note what changes from step to step, and the graph is launched instead.
#pragma once

#include <functional>
#include <map>

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/portable.hpp"

namespace stencil {

/// What a kernel needs to know of its time step.
struct Cue {
  double wavelet = 0;
  std::uint64_t sample = 0;
};

/// The arguments of a kernel in a graph are fixed, so there it reads its cue from memory.
struct CueSlot {
  Cue given;
  const Cue* stored = nullptr;

  [[nodiscard]] HOST_DEVICE Cue get() const { return stored != nullptr ? *stored : given; }
};

class Launcher {
 public:
  using Key = std::pair<std::uint64_t, std::vector<std::size_t>>;

  /// Calls with equal keys must make the same launches.
  void as_graph(const Key& key, const std::function<void()>& passes);
  void drop_graphs() { graphs_.clear(); }

  [[nodiscard]] cudaStream_t stream() const {
    return mode_ == Mode::capture ? cudaStream_t{capturing_} : nullptr;
  }
  /// If so, the caller must launch nothing, but still ask for its cues.
  [[nodiscard]] bool is_replaying() const { return mode_ == Mode::replay; }
  CueSlot slot_for(Cue cue);

 private:
  enum class Mode : std::uint8_t { direct, capture, replay };
  using Graph = std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)>;

  Graph capture(const std::function<void()>& passes);

  Mode mode_ = Mode::direct;
  miniapp::cuda::Stream capturing_;
  std::map<Key, Graph> graphs_;
  std::vector<Cue> cues_;
  miniapp::cuda::DeviceArray<Cue> stored_;
};

}  // namespace stencil
