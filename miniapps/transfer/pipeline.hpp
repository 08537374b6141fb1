// Copy to the device, compute, and copy back: in one piece, and in chunks over several streams.
#pragma once

#include <algorithm>

#include "miniapps/transfer/backend.hpp"

namespace transfer {

/// Seconds, for all of the data in one piece.
struct Stages {
  double in = 0;
  double compute = 0;
  double out = 0;

  [[nodiscard]] double total() const { return in + compute + out; }
};

/// The least time for equal chunks, if stages that overlap do not slow each other. The busiest unit
/// works throughout, but for one chunk's time in the others; and a stream does one thing at a time.
inline double ideal_seconds(Stages stages, int chunks, int streams, int copy_engines) {
  const double copying =
      copy_engines >= 2 ? std::max(stages.in, stages.out) : stages.in + stages.out;
  const double slowest = std::max({stages.in, stages.compute, stages.out});
  const int rounds = (chunks + streams - 1) / streams;
  return std::max(
      {slowest + (stages.total() - slowest) / chunks, copying, stages.total() * rounds / chunks});
}

/// On the current CUDA device. Both runs add `work` to each float, and return once they are done.
class Pipeline {
 public:
  struct Arrays {
    Array input;
    Array on_device;
    Array output;
  };

  virtual ~Pipeline() = default;
  virtual Stages run_in_one_piece(const Arrays& arrays, int work) = 0;
  virtual void run_in_chunks(const Arrays& arrays, int work, int chunks) = 0;
};

std::unique_ptr<Pipeline> make_cuda_pipeline(int streams);

/// Of the current CUDA device.
int copy_engines();

}  // namespace transfer
