#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/heat/backend.hpp"

namespace heat {

/// The backend that the plan's device names.
std::unique_ptr<Backend> make_chosen_backend(const Setup& setup);

/// The program, from its arguments to its exit status.
miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend);

}  // namespace heat
