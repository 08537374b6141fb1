// Reads the meters that reports need, each on a thread of its own. Any thread may call these.
#pragma once

#include <string>

#include "model/sources.hpp"

namespace sonde::session::polling {

/// A meter that needs a GPU starts once the program has used one.
void start(model::Features meters);
void add_gpu(const std::string& bus_id);

}  // namespace sonde::session::polling
