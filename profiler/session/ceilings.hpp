// The cache of ceilings: a file for each model of device, so that nodes can share a home directory.
#pragma once

#include <filesystem>

#include "model/ceilings.hpp"
#include "model/profile.hpp"

namespace sonde::session {

/// Empty if no variable names a place for the cache.
std::filesystem::path cache_directory();

/// A directory of this user's alone among the node's temporary files, which it makes if need be.
/// Throws std::runtime_error.
std::filesystem::path node_directory();

/// Throws std::runtime_error if the directory is empty.
std::filesystem::path ceilings_file(const std::string& device,
                                    const std::filesystem::path& directory = cache_directory());

/// Throws std::exception.
void store(const model::Ceilings& ceilings);

/// Adds the roofs of the processor and the GPU that the metadata names, unless it has them. What is
/// wrong with a cached file becomes `roof.problem`.
void add_ceilings(model::Metadata& metadata,
                  const std::filesystem::path& directory = cache_directory());

}  // namespace sonde::session
