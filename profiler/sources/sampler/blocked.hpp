// How reports show the stack of a thread that was blocked. Stacks have their outermost frame first.
#pragma once

#include <fmt/format.h>

#include "sources/stacks/folding.hpp"
#include "support/function_names.hpp"

namespace sonde::sampler {

/// False for a helper that only waits for work, as in the pools of OpenMP, MPI and CUDA.
inline bool has_users_code(std::span<const stacks::Function> stack) {
  return std::ranges::count(stacks::folded(stack), stacks::Origin::user,
                            &stacks::Function::origin) > 0;
}

/// The frames of a blocked thread. Most such stacks end in the same few functions of the C library,
/// so those become one frame that has the user's line, such as `load [blocked in read]`. `name` is
/// where the name of that frame is kept, and `call` is as for frames_of_sample().
inline std::vector<model::Frame> frames_of_blocked(std::span<const stacks::Function> stack,
                                                   std::string_view call, std::string& name) {
  using stacks::Origin;
  if (const auto kept = stacks::folded(stack);
      !kept.empty() && kept.back().origin == Origin::runtime)
    return frames_of_sample(stack, call);
  std::string waits_in(call);
  for (; !stack.empty(); stack = stack.first(stack.size() - 1)) {
    const stacks::Function& function = stack.back();
    const std::string_view module = function.frame.location.module;
    if ((function.origin != Origin::system && function.origin != Origin::threads) || module.empty())
      break;
    const std::string_view title = function.frame.title();
    if (title.starts_with('(') || module.starts_with("libffi")) continue;
    // After a tail call, only an inner function such as __new_sem_wait_slow64.constprop.0 is left.
    waits_in = support::bare_name(title.substr(0, title.find('.')));
    waits_in.erase(0, waits_in.find_first_not_of('_'));
  }
  std::vector<model::Frame> frames = frames_of_sample(stack, call);
  // Python's own locks are semaphores.
  const bool wants_gil =
      waits_in == "pthread_cond_timedwait" && !stack.empty() && stack.back().is_python;
  const std::string state = wants_gil          ? "[blocked on the GIL]"
                            : waits_in.empty() ? "[blocked]"
                                               : fmt::format("[blocked in {}]", waits_in);
  auto owner = std::ranges::find_if(frames.rbegin(), frames.rend(), [](const model::Frame& frame) {
    return !frame.has(model::role::library);
  });
  if (owner == frames.rend()) owner = frames.rbegin();
  model::Frame last{.kind = model::FrameKind::function, .location = {"(no module)"}};
  name = state;
  if (owner != frames.rend() && !owner->location.module.empty()) {
    last = *owner;
    last.roles &= ~model::role::inlined;
    const std::string_view title = last.title();
    const bool is_plain = !title.ends_with(')') && !title.ends_with(" const");
    name = fmt::format("{} {}", is_plain ? std::string(title) : support::bare_name(title), state);
  }
  last.name = name;
  frames.push_back(last);
  return frames;
}

}  // namespace sonde::sampler
