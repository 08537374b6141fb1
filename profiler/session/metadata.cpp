// The metadata of a run.
#include <fmt/chrono.h>
#include <unistd.h>

#include <fstream>

#include "session/run.hpp"
#include "sonde_build.hpp"
#include "support/machine.hpp"
#include "symbols/modules.hpp"
#include "symbols/symbol_table.hpp"

namespace sonde::session {
namespace {

namespace fs = std::filesystem;

std::string command_line() {
  std::ifstream file("/proc/self/cmdline");
  std::string line;
  for (std::string word; std::getline(file, word, '\0');) line += (line.empty() ? "" : " ") + word;
  return line;
}

std::vector<std::string_view> strings_in(std::string_view section, auto accepts) {
  std::vector<std::string_view> found;
  while (!section.empty()) {
    const std::string_view one = section.substr(0, section.find('\0'));
    if (accepts(one)) found.push_back(one);
    section.remove_prefix(std::min(one.size() + 1, section.size()));
  }
  return found;
}

/// Every compiler that had a part in a program signs it. Flags are there with
/// -frecord-gcc-switches, or GCC's with -g; the program's own objects come before its libraries'.
void describe_program(model::Metadata& metadata) {
  const symbols::SymbolTable program("/proc/self/exe");
  const auto compilers = strings_in(program.section(".comment"), [](std::string_view text) {
    return !text.empty() && !text.starts_with("Linker:") && !text.starts_with("mold ");
  });
  metadata["compiler"] = fmt::to_string(fmt::join(compilers, "; "));
  const auto has_flags = [](std::string_view text) { return text.find(" -") != text.npos; };
  const auto is_of_gcc = [&](auto text) { return text.starts_with("GNU ") && has_flags(text); };
  auto flags = strings_in(program.section(".GCC.command.line"), has_flags);
  constexpr std::size_t most = std::size_t{1} << 22U;
  if (flags.empty()) flags = strings_in(program.section(".debug_str").substr(0, most), is_of_gcc);
  if (!flags.empty()) metadata["compiler.flags"] = flags[0].substr(flags[0].find(" -") + 1);
}

/// If the program has loaded the driver. This neither starts CUDA nor minds that it has ended.
void describe_gpu(model::Metadata& metadata) {
  std::string driver;
  for (const symbols::Module& module : symbols::loaded_modules()) {
    if (module.path.find("/libcuda.so") != std::string::npos) driver = module.path;
  }
  if (driver.empty()) return;
  std::error_code unknown;
  const std::string name = fs::canonical(driver, unknown).filename();
  constexpr std::string_view stem = "libcuda.so.";
  metadata["gpu.driver"] = name.size() > stem.size() + 1 ? name.substr(stem.size()) : "unknown";
  for (const auto& gpu : fs::directory_iterator("/proc/driver/nvidia/gpus", unknown))
    metadata.emplace("gpu.name", support::field_of(gpu.path() / "information", "Model"));
}

model::Metadata lasting_metadata() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::time_t date = std::chrono::system_clock::to_time_t(this_run().start);
  model::Metadata metadata{{"sonde.version", build::version},
                           {"sonde.commit", build::commit},
                           {"sonde.compiler", build::compiler},
                           {"sonde.flags", build::flags},
                           {"cmdline", command_line()},
                           {"hostname", host.data()},
                           {"pid", std::to_string(::getpid())},
                           {"date", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(date))},
                           {"mpi.world.size", "1"},
                           {"cpu.name", support::processor_name()}};
  describe_program(metadata);
  return metadata;
}

}  // namespace

model::Metadata run_metadata() {
  static const auto* const lasting = new model::Metadata(lasting_metadata());
  model::Metadata metadata = *lasting;
  describe_gpu(metadata);
  std::erase_if(metadata, [](const auto& entry) { return entry.second.empty(); });
  return metadata;
}

}  // namespace sonde::session
