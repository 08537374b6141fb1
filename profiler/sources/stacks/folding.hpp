// Which frames of a stack a report shows. Stacks have their outermost frame first here.
#pragma once

#include <span>
#include <vector>

#include "model/frame.hpp"
#include "sources/stacks/origin.hpp"
#include "support/function_names.hpp"

namespace sonde::stacks {

/// A function on a stack, with the line that it has reached.
struct Function {
  model::Frame frame;
  Origin origin;
  bool is_python = false;
};

/// What the interpreter calls in the C library is the work of a Python line, and the many steps of
/// an import are one.
inline bool is_a_part_of(const Function& python, const Function& callee) {
  const auto is_import = [](const Function& function) {
    return function.frame.location.file.starts_with("<frozen importlib._bootstrap");
  };
  return (callee.origin == Origin::system && !callee.frame.location.module.empty()) ||
         (is_import(python) && is_import(callee));
}

/// Without Sonde's own functions and what they call in the C library. All that MPI or CUDA does in
/// a call becomes the one function that was called, until it calls the user's code back. Python's
/// interpreter is a part of the Python function that it runs.
inline std::vector<Function> folded(std::span<const Function> stack) {
  std::vector<Function> kept;
  bool is_in_sonde = false;
  const bool has_python = std::ranges::any_of(stack, &Function::is_python);
  for (const Function& function : stack) {
    const std::string_view module = function.frame.location.module;
    if (has_python && function.origin == Origin::interpreter) continue;
    if (!kept.empty() && kept.back().is_python && is_a_part_of(kept.back(), function)) continue;
    if (!kept.empty() && kept.back().origin == Origin::runtime) {
      // A runtime loads libraries of any name, so only a module that was met before is the user's.
      const auto is_met = [&](const Function& outer) {
        return outer.origin == Origin::user && outer.frame.location.module == module;
      };
      const bool is_callback = function.origin == Origin::user && !function.frame.name.empty() &&
                               module != kept.back().frame.location.module &&
                               std::ranges::any_of(kept, is_met);
      if (!is_callback) continue;
    }
    is_in_sonde =
        function.origin == Origin::own || (is_in_sonde && function.origin == Origin::system);
    if (is_in_sonde) continue;
    // Code that exec() runs has a name such as <string> for a file, and belongs to its caller.
    const bool is_executed = function.is_python && function.frame.location.file.starts_with('<');
    const bool is_a_librarys = is_executed && !kept.empty() && kept.back().is_python &&
                               kept.back().origin == Origin::library;
    kept.push_back(function);
    if (!is_a_librarys) continue;
    kept.back().origin = Origin::library;
    kept.back().frame.roles |= model::role::library;
  }
  return kept;
}

/// The frames of a sample. `call` is the name of the row of the MPI or CUDA call that it fell in,
/// if any.
inline std::vector<model::Frame> frames_of_sample(std::span<const Function> stack,
                                                  std::string_view call) {
  std::vector<Function> kept = folded(stack);
  // An inlined std::vector::operator[] is no hotspot, but a part of the user's line.
  std::erase_if(kept, [](const Function& function) {
    return function.origin == Origin::library && function.frame.has(model::role::inlined);
  });
  if (!kept.empty() && kept.back().origin == Origin::runtime) {
    model::Frame& entry = kept.back().frame;
    if (entry.name.starts_with("PMPI_")) entry.name.remove_prefix(1);
    if (!call.empty() && (call.starts_with("MPI_") || !entry.location.module.starts_with("lib") ||
                          entry.location.module.starts_with("libcuda")))
      entry.name = call;
    entry.location = {entry.location.module};
    entry.roles = model::role::library;
  }
  std::vector<model::Frame> frames;
  frames.reserve(kept.size());
  for (const Function& function : kept) frames.push_back(function.frame);
  return frames;
}

/// nvcc gives each kernel a host function of the same name, which calls a stub that has the
/// kernel's mangled name in its own.
inline bool is_stub_of(std::string_view stub, std::string_view caller) {
  // The stub of a template has a return type, and is in the kernel's namespace.
  if (stub.substr(0, stub.find('<')).find("__device_stub_") == stub.npos) return false;
  const std::string bare = support::bare_name(caller);
  const std::string name = bare.substr(bare.rfind(':') + 1);
  return contains_any(stub, {std::to_string(name.size()) + name, "stub_" + name});
}

/// The callers of an MPI or CUDA call, from `main` or the start of a thread.
inline std::vector<model::Frame> callers_of_call(std::span<const Function> stack) {
  std::vector<model::Frame> callers;
  for (const Function& function : folded(stack)) {
    if (!callers.empty() && is_stub_of(function.frame.name, callers.back().name))
      callers.pop_back();
    // A library such as cuBLAS makes calls of its own, and is worth a frame.
    const std::string_view module = function.frame.location.module;
    const bool is_the_call =
        function.origin == Origin::runtime &&
        (!module.starts_with("lib") || starts_with_any(module, {"libcuda", "libcupti", "libmpi"}));
    if (is_the_call || function.origin == Origin::system || function.origin == Origin::threads)
      continue;
    callers.push_back(function.frame);
    callers.back().kind = model::FrameKind::caller;
    callers.back().name = function.frame.title();
  }
  return callers;
}

}  // namespace sonde::stacks
