#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/xsbench/backend.hpp"

namespace xsbench {

/// The backend that `setup.device` names.
std::unique_ptr<Backend> make_chosen_backend(const Setup& setup, const Dataset& data);

/// The program, from its arguments to its exit status.
miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend);

}  // namespace xsbench
