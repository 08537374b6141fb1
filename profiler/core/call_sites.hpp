// What the core asks of the source of call sites.
#pragma once

#include "core/paths.hpp"

namespace sonde::core {

/// Any thread may call each function.
class CallSites {
 public:
  /// The stack of the calling thread, or `no_site` if it cannot be told.
  virtual SiteId here() noexcept = 0;
  /// The outermost first. It reads debug information, and the texts stay in place.
  virtual std::vector<model::Frame> callers(SiteId site) = 0;

 protected:
  ~CallSites() = default;
};

}  // namespace sonde::core
