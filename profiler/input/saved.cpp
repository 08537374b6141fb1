#include "input/saved.hpp"

#include <fmt/core.h>

#include "input/file.hpp"
#include "input/readers.hpp"
#include "model/profile_keys.hpp"

namespace sonde::input {
namespace {

enum class Syntax { json, cali, csv };

Syntax syntax_of(std::string_view start) {
  const bool starts_as_trace = is_trace(start);
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  if (start.empty()) throw BadFile("it is empty");
  if (starts_as_trace || is_trace(start))
    throw BadFile("it is a trace, not a profile; 'sonde html' and Perfetto show it");
  if (start.find_first_of("[{") == 0) return Syntax::json;
  if (start.starts_with("__rec=")) return Syntax::cali;
  if (start.starts_with("path,name,kind,id,parent") ||
      start.starts_with(R"("path","name","kind","id","parent")"))
    return Syntax::csv;
  if (start.starts_with("path;name;") || start.starts_with("path\tname\t"))
    throw BadFile("line 1: CSV must have commas between its cells, and points in its numbers");
  throw BadFile("line 1: this is none of sonde-profile, .cali, json-split, json and Sonde's CSV");
}

Saved of_table(Table table) {
  settle_units(table);
  return {import(table), std::move(table)};
}

}  // namespace

Saved parse(std::string_view text) {
  const Syntax syntax = syntax_of(text);
  if (syntax != Syntax::json)
    return of_table(syntax == Syntax::cali ? read_cali(text) : read_csv(text));
  const Document document(text, Dialect::caliper);
  const Field file = document.top();
  if (file.is_list() || file.has("records")) return of_table(read_json_records(file));
  if (file.has("columns")) return of_table(read_json_split(file));
  if (!file.has("format"))
    throw BadFile("this JSON is no profile: it has no 'format', 'columns' or 'records'");
  const std::string format = file["format"].spelled();
  Saved saved;
  if (format == "sonde-result") {
    saved.profiles.push_back(saved.results.emplace_back(read_result(file)).profile());
  } else if (format == model::profile_keys::format) {
    saved.profiles = read_sonde_profile(file);
  } else {
    throw BadFile(fmt::format("it is a {}, not a profile", format.substr(0, 40)));
  }
  return saved;
}

Saved load(const std::filesystem::path& path) {
  return reading(path, [&] {
    File file(path);
    syntax_of(file.start());
    return parse(file.rest());
  });
}

Saved load_ranks(std::span<const std::string> paths) {
  if (paths.size() == 1) return load(paths[0]);
  Saved job;
  std::map<int, std::string> files;
  for (const std::string& path : paths) {
    Saved one = load(path);
    reading(path, [&] {
      if (one.table) throw BadFile("only sonde-profiles can be joined; name one file");
      if (!job.profiles.empty() && one.results.empty() != job.results.empty())
        throw BadFile("results of miniapps and profiles cannot be shown together");
      job.results.insert(job.results.end(), one.results.begin(), one.results.end());
      if (job.results.size() > 1) return;
      for (model::Profile& profile : one.profiles) {
        if (const auto [other, is_new] = files.try_emplace(profile.rank, path); !is_new)
          throw BadFile(fmt::format("it has rank {}, as {} does; name the files of one job",
                                    profile.rank, other->second));
        if (job.profiles.emplace_back(std::move(profile)).job_size != job.profiles[0].job_size)
          throw BadFile(fmt::format("its job has another size than that of {}", paths[0]));
      }
    });
  }
  std::ranges::sort(job.profiles, {}, &model::Profile::rank);
  return job;
}

}  // namespace sonde::input
