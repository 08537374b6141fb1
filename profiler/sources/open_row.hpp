#pragma once

#include <memory>

#include "core/recorder.hpp"

namespace sonde {

struct LeaveRow {
  void operator()(core::Node* row) const { core::recorder().leave(row); }
};
/// Leaves a row, which may be null, at the end of a scope.
using OpenRow = std::unique_ptr<core::Node, LeaveRow>;

}  // namespace sonde
