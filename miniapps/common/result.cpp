#include "miniapps/common/result.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sonde/sonde.hpp>

#include "miniapps/common/provenance.hpp"
#include "miniapps/common/world.hpp"
#include "support/name_pattern.hpp"
#include "support/text.hpp"
#include "support/whole_file.hpp"

namespace miniapp {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::array verdict_names{"passed", "failed", "unverified"};

Json json_of(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// What is known before the run, by the keys of a profile's metadata.
Values metadata_of(const Result& result, const Provenance& origin) {
  const auto count = [](int number) { return static_cast<std::uint64_t>(number); };
  Values values = result.parameters;
  values.insert({{"compiler", origin.compiler},
                 {"compiler.flags", origin.compiler_flags},
                 {"app", result.app},
                 {"backend", result.device.backend},
                 {"device", result.device.name},
                 {"variant", result.variant},
                 {"threads", count(threads_on(result.device))},
                 {"ranks", count(world::size())},
                 {"rank", count(world::rank())}});
  return values;
}

/// Its %keys% are those of the profiler's outputs.
std::string expanded(const std::string& pattern, const Result& result) {
  const Provenance origin = provenance();
  std::map<std::string, std::string> values{
      {"hostname", origin.host},
      {"pid", std::to_string(::getpid())},
      {"date", origin.date},
      {"cpu.name", origin.cpu},
      {"gpu.driver", origin.driver},
      {"gpu.name", result.device.gpu < 0 ? "" : result.device.name},
      {"sonde.version", sonde_version()},
      {"mpi.rank", std::to_string(world::rank())},
      {"mpi.world.size", std::to_string(world::size())}};
  for (const auto& [key, value] : metadata_of(result, origin))
    values[key] = std::visit([](const auto& held) { return fmt::to_string(held); }, value);
  return sonde::support::expand_name(pattern, values, [&](const std::string& key) {
    fmt::print(stderr, "{}: --json: %{}% is unknown, and is left out of the name\n", result.app,
               sonde::support::printable(key));
  });
}

}  // namespace

const char* label_of(Verdict verdict) {
  return std::array{"Valid", "INVALID", "unverified"}.at(static_cast<std::size_t>(verdict));
}

const char* rate_mark_of(Verdict verdict) {
  return verdict == Verdict::failed ? " (INVALID: the result is wrong)" : "";
}

ExitStatus exit_status_of(Verdict verdict) {
  return verdict == Verdict::failed ? verification_failed : done;
}

std::string to_json(const Result& result) {
  Json parameters{{"threads", threads_on(result.device)}, {"ranks", world::size()}};
  for (const auto& [name, value] : result.parameters) parameters[name] = json_of(value);
  const Provenance origin = provenance();
  Json json{{"format", "sonde-result"},
            {"version", format_version},
            {"app", result.app},
            {"backend", result.device.backend},
            {"variant", result.variant},
            {"device", result.device.name},
            {"parameters", parameters},
            {"seconds", result.timing.median},
            {"seconds_min", result.timing.min},
            {"seconds_max", result.timing.max},
            {"runs", result.timing.runs},
            {"rate", result.rate},
            {"rate_unit", result.rate_unit},
            {"rate_valid", result.verdict != Verdict::failed},
            {"verification",
             {{"status", verdict_names.at(static_cast<std::size_t>(result.verdict))},
              {"value", json_of(result.verification_value)}}},
            {"host", origin.host},
            {"date", origin.date},
            {"cpu", origin.cpu},
            {"driver", text_or_null(origin.driver)},
            {"compiler", origin.compiler},
            {"compiler_flags", origin.compiler_flags},
            {"cuda_compiler", text_or_null(origin.cuda_compiler)},
            {"sonde_version", sonde_version()},
            {"command", origin.command}};
  if (!result.figures.empty()) json["figures"] = result.figures;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void publish_metadata(const Result& result) {
  for (const auto& parameter : metadata_of(result, provenance())) {
    std::visit([&](const auto& held) { sonde::set_metadata(parameter.first, held); },
               parameter.second);
  }
}

JsonOutput::JsonOutput(std::string path) : path_(world::is_first() ? std::move(path) : "") {
  if (path_ == "-") {
    real_stdout_ = ::fdopen(::dup(STDOUT_FILENO), "w");
    if (real_stdout_ == nullptr) throw MissingResource("--json: stdout is not open");
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  } else if (!path_.empty()) {
    sonde::support::check_writable(sonde::support::name_before_keys(path_));
  }
}

void JsonOutput::write(const Result& result) const {
  std::fflush(stdout);
  if (real_stdout_ != nullptr) {
    if (std::fputs(to_json(result).c_str(), real_stdout_) < 0 || std::fflush(real_stdout_) != 0) {
      throw MissingResource("--json: cannot write to stdout");
    }
  } else if (!path_.empty()) {
    sonde::support::replace_file(expanded(path_, result), to_json(result));
  }
}

}  // namespace miniapp
