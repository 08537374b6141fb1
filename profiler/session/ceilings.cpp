#include "session/ceilings.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file.hpp"
#include "input/json.hpp"
#include "output/json_text.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/whole_file.hpp"

namespace sonde::session {
namespace {

namespace fs = std::filesystem;
using model::Roof;

constexpr const char* format_name = "sonde-ceilings";
constexpr int format_version = 1;

std::vector<Roof> read_roofs(const fs::path& path) {
  const input::Document document(input::File(path).rest());
  const input::Field file = document.top();
  if (file["format"].text() != format_name) file.refuse(fmt::format("it is no {}", format_name));
  if (file["version"].whole() != format_version)
    file["version"].refuse(fmt::format("this Sonde reads up to version {}", format_version));
  std::vector<Roof> roofs;
  file["roofs"].for_items([&](const input::Field& item) {
    Roof& roof = roofs.emplace_back();
    for (const auto& [name, member] : Roof::members()) {
      if (item.has(name)) roof.*member = item[name].number();
      if (roof.*member < 0) item[name].refuse("it is below 0");
    }
  });
  if (roofs.empty()) file.refuse("it has no roof");
  return roofs;
}

void add_roof(const std::string& device, const fs::path& directory, model::Metadata& metadata) {
  const auto name = metadata.find(device + ".name");
  if (name == metadata.end() || metadata.contains(Roof::key(device, "memory")) || directory.empty())
    return;
  const fs::path path = ceilings_file(name->second, directory);
  if (std::error_code unknown; !fs::exists(path, unknown)) return;
  const std::vector<Roof> roofs = input::reading(path, [&] { return read_roofs(path); });
  const double threads = metadata.contains("threads")
                             ? support::number_in<double>(metadata["threads"]).value_or(1)
                             : 1;
  const Roof& roof = *std::find_if(roofs.begin(), roofs.end() - 1,
                                   [&](const Roof& one) { return one.threads >= threads; });
  for (const auto& [member_name, member] : Roof::members()) {
    if (roof.*member > 0)
      metadata[Roof::key(device, member_name)] = fmt::format("{:g}", roof.*member);
  }
}

}  // namespace

fs::path cache_directory() {
  for (const auto& [variable, below] :
       {std::pair{"SONDE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "sonde"}, {"HOME", ".cache/sonde"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) return support::joined(value, below);
  }
  return {};
}

fs::path node_directory() {
  fs::path path = support::joined(fs::temp_directory_path(), fmt::format("sonde-{}", ::geteuid()));
  struct stat status {};
  if ((::mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) ||
      ::lstat(path.c_str(), &status) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make " + path.string());
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    throw std::runtime_error(path.string() + " is not a directory of this user's alone");
  return path;
}

fs::path ceilings_file(const std::string& device, const fs::path& directory) {
  if (directory.empty())
    throw std::runtime_error("there is no place for the ceilings: set SONDE_CACHE_DIR or HOME");
  std::string name;
  for (const char c : support::lower_case(device.substr(0, 100))) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (is_plain || !name.ends_with('-')) name += is_plain ? c : '-';
  }
  return support::joined(directory, fmt::format("ceilings-{}.json", name));
}

void store(const model::Ceilings& ceilings) {
  std::string text =
      fmt::format("{{\"format\": \"{}\", \"version\": {}, \"device\": {}, \"roofs\": [",
                  format_name, format_version, output::json_string(ceilings.device));
  for (const Roof& roof : ceilings.roofs) {
    text += &roof == ceilings.roofs.data() ? "\n  {" : ",\n  {";
    for (const auto& [name, member] : Roof::members()) {
      if (roof.*member > 0)
        text += fmt::format("{}\"{}\": {:g}", text.ends_with('{') ? "" : ", ", name, roof.*member);
    }
    text += '}';
  }
  support::replace_file(ceilings_file(ceilings.device), text + "\n]}\n");
}

void add_ceilings(model::Metadata& metadata, const fs::path& directory) {
  for (const char* device : {"cpu", "gpu"}) {
    try {
      add_roof(device, directory, metadata);
    } catch (const std::runtime_error& error) {
      metadata["roof.problem"] = error.what();
    }
  }
}

}  // namespace sonde::session
