// What the core does for a source of thread teams, such as OpenMP's. See Recorder::teams().
#pragma once

namespace sonde::core {

struct Node;
class ThreadTree;

/// A `leader` is the row that the thread which starts a team has opened for the team.
class TeamRecorder {
 public:
  /// A worker opens a row on the leader's path. Returns the worker's tree, or null if it has none.
  virtual ThreadTree* join(Node* leader, unsigned thread) noexcept = 0;
  /// Closes the worker's row and all in it, if still open. A worker that idles after a parallel
  /// region learns nothing of its end, so any thread may call this for an idle worker.
  virtual void leave(ThreadTree* worker, const Node* leader) noexcept = 0;
  /// The leader's thread closes the leader, and all in it.
  virtual void end(Node* leader) noexcept = 0;

 protected:
  ~TeamRecorder() = default;
};

}  // namespace sonde::core
