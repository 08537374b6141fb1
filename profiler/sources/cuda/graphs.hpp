// What the program's executable graphs hold, read from the driver as each is instantiated.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/ledger.hpp"

namespace sonde::cuda {

struct Graph {
  std::uint32_t id = 0;           ///< as in records; 0 if this CUPTI does not tell
  bool has_work = false;          ///< a kernel, copy or memset that every launch runs
  bool begins_with_work = false;  ///< its roots are all of those types
  bool has_conditional = false;
  std::vector<MemoryNode> memory;  ///< in the order in which they were added
};

/// Thread-safe.
class Graphs {
 public:
  void instantiated(CUgraphExec executable, CUgraph graph);
  /// Any of its nodes may be disabled from now on.
  void node_switched(CUgraphExec executable);
  void destroyed(CUgraphExec executable);
  /// Null for one that is older than the source.
  std::shared_ptr<const Graph> find(CUgraphExec executable);

 private:
  std::mutex mutex_;
  std::map<CUgraphExec, std::shared_ptr<const Graph>> graphs_;
};

}  // namespace sonde::cuda
