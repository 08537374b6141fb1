#include "miniapps/stencil/cuda/launcher.hpp"

#include <stdexcept>

#include "miniapps/stencil/fields.hpp"

namespace stencil {

Launcher::Graph Launcher::capture(const std::function<void()>& passes) {
  mode_ = Mode::capture;
  CUDA_CHECK(cudaStreamBeginCapture(capturing_, cudaStreamCaptureModeThreadLocal));
  passes();
  cudaGraph_t nodes = nullptr;
  CUDA_CHECK(cudaStreamEndCapture(capturing_, &nodes));
  const std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> owner(nodes, cudaGraphDestroy);
  cudaGraphExec_t graph = nullptr;
  CUDA_CHECK(cudaGraphInstantiate(&graph, nodes, 0));
  return {graph, cudaGraphExecDestroy};
}

void Launcher::as_graph(const Key& key, const std::function<void()>& passes) {
  if (stored_.size() == 0) stored_ = miniapp::cuda::DeviceArray<Cue>(2 * steps_in_graph);
  cues_.clear();
  auto found = graphs_.find(key);
  if (found == graphs_.end()) {
    found = graphs_.emplace(key, capture(passes)).first;
  } else {
    mode_ = Mode::replay;
    passes();
  }
  mode_ = Mode::direct;
  // A copy from pageable memory has read it when it returns.
  if (!cues_.empty()) {
    CUDA_CHECK(cudaMemcpyAsync(stored_.data(), cues_.data(), cues_.size() * sizeof(Cue),
                               cudaMemcpyHostToDevice));
  }
  CUDA_CHECK(cudaGraphLaunch(found->second.get(), nullptr));
}

CueSlot Launcher::slot_for(Cue cue) {
  if (mode_ == Mode::direct) return {cue};
  if (cues_.size() == stored_.size()) throw std::logic_error("a step has more than two cues");
  cues_.push_back(cue);
  return {cue, stored_.data() + cues_.size() - 1};
}

}  // namespace stencil
