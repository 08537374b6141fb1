// cuptiActivityRegisterCallbacks replaces another client's callbacks without a word, and CUPTI has
// no function that tells of them. So this finds the two words of CUPTI's static data in which
// Sonde's callbacks appear, and looks at what they held before and hold later. If it finds none, it
// knows of no other client.
#pragma once

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/relay.hpp"

namespace sonde::cuda {

class Registration {
 public:
  /// Returns CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, and leaves CUPTI as it was, if it has
  /// another client's callbacks.
  CUptiResult begin(Relay::Callbacks own);

  /// Cheap.
  [[nodiscard]] bool is_replaced() const {
    return request_ != nullptr && __atomic_load_n(request_, __ATOMIC_RELAXED) != own_.request;
  }
  /// Puts Sonde's callbacks back, and returns those that had replaced them, if any.
  Relay::Callbacks restore();

 private:
  Relay::Callbacks own_;
  const Relay::Request* request_ = nullptr;
  const Relay::Complete* complete_ = nullptr;
};

}  // namespace sonde::cuda
