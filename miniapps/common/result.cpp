#include "miniapps/common/result.hpp"

#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sonde/sonde.hpp>

#include "miniapps/common/world.hpp"
#include "support/whole_file.hpp"

namespace miniapp {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;
constexpr std::array verdict_names{"passed", "failed", "unverified"};

Json json_of(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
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
              {"value", json_of(result.verification_value)}}}};
  if (!result.figures.empty()) json["figures"] = result.figures;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void publish_metadata(const Result& result) {
  sonde::set_metadata("compiler", SONDE_COMPILER);
  sonde::set_metadata("compiler.flags", SONDE_FLAGS);
  sonde::set_metadata("app", result.app);
  sonde::set_metadata("backend", result.device.backend);
  sonde::set_metadata("device", result.device.name);
  sonde::set_metadata("variant", result.variant);
  sonde::set_metadata("threads", threads_on(result.device));
  sonde::set_metadata("ranks", world::size());
  sonde::set_metadata("rank", world::rank());
  for (const auto& parameter : result.parameters) {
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
    sonde::support::check_writable(path_);
  }
}

void JsonOutput::write(const Result& result) const {
  std::fflush(stdout);
  if (real_stdout_ != nullptr) {
    if (std::fputs(to_json(result).c_str(), real_stdout_) < 0 || std::fflush(real_stdout_) != 0) {
      throw MissingResource("--json: cannot write to stdout");
    }
  } else if (!path_.empty()) {
    sonde::support::replace_file(path_, to_json(result));
  }
}

}  // namespace miniapp
