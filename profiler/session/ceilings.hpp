// The cache of ceilings: a file for each model of device, so that nodes can share a home directory.
#pragma once

#include <filesystem>

#include "model/ceilings.hpp"

namespace sonde::session {

/// Throws std::runtime_error if no variable names a place for it.
std::filesystem::path ceilings_file(const std::string& device);

/// Throws std::exception.
void store(const model::Ceilings& ceilings);

/// Adds the roofs of the processor and the GPU that the metadata names, unless it has them. What is
/// wrong with a cached file becomes `roof.problem`.
void add_ceilings(model::Metadata& metadata);

}  // namespace sonde::session
