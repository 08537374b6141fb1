#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/xsbench/backend.hpp"

namespace xsbench {

using MakeBackend = std::unique_ptr<Backend> (*)(const Plan&, const Dataset&, miniapp::Simd);

/// The backend that the plan's device names.
std::unique_ptr<Backend> make_chosen_backend(const Plan& plan, const Dataset& data,
                                             miniapp::Simd simd);

/// The program, from its arguments to its exit status.
miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend);

}  // namespace xsbench
