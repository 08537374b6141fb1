#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/transfer/backend.hpp"
#include "miniapps/transfer/options.hpp"

namespace transfer {

using MakeBackend = std::unique_ptr<Backend> (*)(const Options&, const miniapp::Device&);

/// The backend that the device names.
std::unique_ptr<Backend> make_chosen_backend(const Options& options, const miniapp::Device& device);

/// The program, from its arguments to its exit status.
miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend);

}  // namespace transfer
