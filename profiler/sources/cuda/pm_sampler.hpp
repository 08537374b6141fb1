// CUPTI's PM sampling: the counters of a whole GPU over time.
#pragma once

#include <functional>
#include <memory>

#include "sources/gpu/counter_join.hpp"

namespace sonde::cuda {

/// The limits against which a GPU's counters are read.
model::inside::Device facts_of(unsigned device);

/// Decoding a reading takes longer than a short interval, and a buffer that overflows is lost
/// whole. So a thread of its own reads in bursts, and decodes between them.
class PmSampler {
 public:
  /// Gets each burst, on that thread.
  using Sink = std::function<void(const std::vector<gpu::Reading>&)>;

  /// Throws std::runtime_error with the reason, in words for the user. No other thread may be
  /// in a call of CUDA, here and in the destructor.
  PmSampler(unsigned device, const model::inside::Device& facts, std::uint64_t interval_ns,
            std::uint64_t bursts, Sink sink);
  ~PmSampler();
  PmSampler(const PmSampler&) = delete;
  PmSampler& operator=(const PmSampler&) = delete;

  /// Ends the bursts, which any thread may do at any time. The counters stay reserved.
  void rest();
  /// Whether the bursts have ended by themselves.
  [[nodiscard]] bool has_broken() const;

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace sonde::cuda
