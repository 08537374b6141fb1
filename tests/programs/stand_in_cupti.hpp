// How a test's program plays the CUDA driver to the stand-in for CUPTI.
#pragma once

#include <cupti.h>

#include <string_view>

namespace stand_in {

enum class Outcome { kernel, copy, nothing, failed, captured };

/// A driver call, with its callbacks and its record. A kernel takes 1000 ns.
void call(std::string_view name, const void* arguments, Outcome outcome, const char* kernel = "k");

void load_module(std::string_view cubin);

}  // namespace stand_in
