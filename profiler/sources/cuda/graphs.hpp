// What the program's executable graphs hold, read from the driver as each is instantiated.
#pragma once

#include "sources/cuda/source.hpp"
#include "sources/gpu/ledger.hpp"

namespace sonde::cuda::graphs {

struct Graph {
  std::uint32_t id = 0;           ///< as in records; 0 if this CUPTI does not tell
  bool has_work = false;          ///< a kernel, copy or memset that every launch runs
  bool begins_with_work = false;  ///< every root is a kernel, copy or memset
  bool has_conditional = false;
  std::vector<gpu::MemoryNode> memory;  ///< in the order in which the nodes were added
};

constexpr int conditional_type = 13;  // since CUDA 12.3

inline std::mutex mutex;  ///< guards known() among the threads that call CUDA

inline auto& known() {
  static auto& graphs = *new std::map<CUgraphExec, std::shared_ptr<const Graph>>;
  return graphs;
}

inline std::vector<CUgraphNode> nodes_from(const char* function, CUgraph graph) {
  std::size_t count = 0;
  call_driver(function, graph, static_cast<CUgraphNode*>(nullptr), &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || call_driver(function, graph, nodes.data(), &count) != CUDA_SUCCESS) return {};
  return nodes;
}

inline int type_of(CUgraphNode node) {
  static auto* const get = driver_function<CUgraphNode, int*>("cuGraphNodeGetType");
  int type = CU_GRAPH_NODE_TYPE_EMPTY;
  if (get != nullptr) get(node, &type);
  return type;
}

inline bool is_work(int type) {
  return type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
         type == CU_GRAPH_NODE_TYPE_MEMSET;
}

inline void read_nodes(CUgraph from, Graph& graph) {  // NOLINT(misc-no-recursion)
  for (CUgraphNode node : nodes_from("cuGraphGetNodes", from)) {
    const int type = type_of(node);
    graph.has_work = graph.has_work || is_work(type);
    graph.has_conditional = graph.has_conditional || type == conditional_type;
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
      CUDA_MEM_ALLOC_NODE_PARAMS block{};
      if (call_driver("cuGraphMemAllocNodeGetParams", node, &block) == CUDA_SUCCESS &&
          block.poolProps.location.type == CU_MEM_LOCATION_TYPE_DEVICE)
        graph.memory.push_back({block.dptr, block.bytesize});
    } else if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
      CUdeviceptr address = 0;
      if (call_driver("cuGraphMemFreeNodeGetParams", node, &address) == CUDA_SUCCESS)
        graph.memory.push_back({address, 0});
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      if (call_driver("cuGraphChildGraphNodeGetGraph", node, &child) == CUDA_SUCCESS)
        read_nodes(child, graph);
    }
  }
}

inline void instantiated(CUgraphExec executable, CUgraph graph) {
  const OwnCalls own;
  const auto found = std::make_shared<Graph>();
  cupti().GetGraphExecId(executable, &found->id);
  read_nodes(graph, *found);
  if (found->has_conditional) {
    found->begins_with_work =
        std::ranges::all_of(nodes_from("cuGraphGetRootNodes", graph), is_work, type_of);
  }
  const std::scoped_lock lock(mutex);
  known()[executable] = found;
}

/// Any node of the graph may be disabled from now on.
inline void node_switched(CUgraphExec executable) {
  const std::scoped_lock lock(mutex);
  const auto found = known().find(executable);
  if (found == known().end() || !found->second->has_work) return;
  const auto changed = std::make_shared<Graph>(*found->second);
  changed->has_work = changed->begins_with_work = false;
  found->second = changed;
}

inline void destroyed(CUgraphExec executable) {
  const std::scoped_lock lock(mutex);
  known().erase(executable);
}

/// Null for a graph that is older than the source.
inline std::shared_ptr<const Graph> find(CUgraphExec executable) {
  const std::scoped_lock lock(mutex);
  const auto found = known().find(executable);
  return found != known().end() ? found->second : nullptr;
}

}  // namespace sonde::cuda::graphs
