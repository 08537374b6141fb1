#include "session/destination.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "core/guest.hpp"
#include "session/environment.hpp"
#include "support/whole_file.hpp"

namespace sonde::session {
namespace {

namespace fs = std::filesystem;

bool print(std::FILE* stream, const std::string& content) {
  return std::fwrite(content.data(), 1, content.size(), stream) == content.size() &&
         std::fflush(stream) == 0;
}

std::string expand(std::string_view pattern, const model::Metadata& metadata) {
  std::string name;
  while (true) {
    const std::size_t open = pattern.find('%');
    const std::size_t close = open == pattern.npos ? open : pattern.find('%', open + 1);
    if (close == pattern.npos) return name += pattern;
    name += pattern.substr(0, open);
    const auto value = metadata.find(std::string(pattern.substr(open + 1, close - open - 1)));
    if (value != metadata.end()) name += value->second;
    pattern.remove_prefix(close + 1);
  }
}

}  // namespace

Destination::Destination(const config::Report& report)
    : pattern_(report.settings.output),
      extension_(fs::path(report.recipe->default_output).extension()),
      append_(report.settings.append) {
  if (pattern_ == "stdout" || pattern_ == "stderr") return;
  if (fs::path(pattern_).is_relative()) directory_ = fs::current_path();
  // The values of %keys% are not known yet: try the directory that comes before the first.
  const std::size_t key = pattern_.find('%');
  support::check_writable(path_of(key == pattern_.npos ? pattern_ : pattern_.substr(0, key + 1)));
}

fs::path Destination::path_of(const std::string& name) const {
  fs::path path = directory_ / name;
  if (path.has_filename() && path.extension() != extension_ && !support::is_stream(path))
    path += extension_;
  return path;
}

void Destination::write(const std::string& content, const model::Metadata& metadata) const {
  try {
    if (pattern_ == "stderr") {
      print(stderr, content);
    } else if (pattern_ == "stdout") {
      if (!print(stdout, content)) throw std::runtime_error("cannot write to stdout");
    } else if (const fs::path path = path_of(expand(pattern_, metadata)); append_) {
      support::append_to_file(path, content);
    } else if (const fs::path used = support::write_beside_newer(path, content, load_time());
               used != path) {
      core::warn(fmt::format("'{}' was written during this run and is kept; this report is in '{}'",
                             path.string(), used.string()));
    }
  } catch (const std::exception& error) {
    core::warn(fmt::format("{}; the report follows here instead", error.what()));
    print(stderr, content);
  }
}

}  // namespace sonde::session
