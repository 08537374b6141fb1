// What the program's executable graphs hold, read from the driver as each is instantiated.
#include "sources/cuda/calls.hpp"

namespace sonde::cuda::graphs {
namespace {

constexpr int conditional_type = 13;  // since CUDA 12.3

std::mutex mutex;  ///< guards known() among the threads that call CUDA

auto& known() {
  static auto& graphs = *new std::map<CUgraphExec, std::shared_ptr<const Graph>>;
  return graphs;
}

std::vector<CUgraphNode> nodes_from(const char* function, CUgraph graph) {
  std::size_t count = 0;
  call_driver(function, graph, static_cast<CUgraphNode*>(nullptr), &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || call_driver(function, graph, nodes.data(), &count) != CUDA_SUCCESS) return {};
  return nodes;
}

int type_of(CUgraphNode node) {
  static auto* const get = driver_function<CUgraphNode, int*>("cuGraphNodeGetType");
  int type = CU_GRAPH_NODE_TYPE_EMPTY;
  if (get != nullptr) get(node, &type);
  return type;
}

bool is_work(int type) {
  return type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
         type == CU_GRAPH_NODE_TYPE_MEMSET;
}

void read_nodes(CUgraph from, Graph& graph) {  // NOLINT(misc-no-recursion)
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

}  // namespace

void instantiated(CUgraphExec executable, CUgraph graph) {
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

void node_switched(CUgraphExec executable) {
  const std::scoped_lock lock(mutex);
  const auto found = known().find(executable);
  if (found == known().end() || !found->second->has_work) return;
  const auto changed = std::make_shared<Graph>(*found->second);
  changed->has_work = changed->begins_with_work = false;
  found->second = changed;
}

void destroyed(CUgraphExec executable) {
  const std::scoped_lock lock(mutex);
  known().erase(executable);
}

std::shared_ptr<const Graph> find(CUgraphExec executable) {
  const std::scoped_lock lock(mutex);
  const auto found = known().find(executable);
  return found != known().end() ? found->second : nullptr;
}

}  // namespace sonde::cuda::graphs
