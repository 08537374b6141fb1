// Running a command from inside a host that must not notice.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace sonde::support {

/// Runs `words[0]`, which is a path, and waits for it with every signal blocked. The host gets no
/// SIGCHLD, its wait() finds no child, its fork handlers do not run, and the command has none of
/// its descriptors. Throws std::runtime_error unless the command exits with 0 within `limit`; the
/// reason is then the command's first line on stderr, if it wrote any.
void run_unseen(std::vector<std::string> words, std::vector<std::string> environment,
                std::chrono::seconds limit);

}  // namespace sonde::support
