#include "input/saved.hpp"

#include <fmt/core.h>

#include "input/file.hpp"
#include "input/sonde_profile.hpp"
#include "input/tables.hpp"
#include "input/trace.hpp"
#include "model/names.hpp"

namespace sonde::input {
namespace {

enum class Syntax { json, cali, csv };

Syntax syntax_of(std::string_view start) {
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  if (start.empty()) throw BadFile("it is empty");
  if (is_trace(start))
    throw BadFile("it is a trace, not a profile; 'sonde html' and Perfetto show it");
  if (start.find_first_of("[{") == 0) return Syntax::json;
  if (start.starts_with("__rec=")) return Syntax::cali;
  if (start.starts_with("path,name,kind,id,parent")) return Syntax::csv;
  throw BadFile("line 1: this is none of sonde-profile, .cali, json-split, json and Sonde's CSV");
}

Saved of_table(model::Records table) { return {import(table), std::move(table)}; }

}  // namespace

Saved parse(std::string_view text) {
  const Syntax syntax = syntax_of(text);
  if (syntax != Syntax::json)
    return of_table(syntax == Syntax::cali ? read_cali(text) : read_csv(text));
  const Document document(text);
  const Field file = document.top();
  if (file.is_list()) return of_table(read_json_list(file));
  if (file.has("columns")) return of_table(read_json_split(file));
  if (!file.has("format"))
    throw BadFile("this JSON is no profile: it has neither 'format' nor 'columns'");
  if (const std::string format = file["format"].spelled(); format != model::names::profile_format) {
    throw BadFile(fmt::format("it is a {}, not a profile", format.substr(0, 40)));
  }
  return {{read_sonde_profile(file), false, {}}, std::nullopt};
}

Saved load(const std::filesystem::path& path) {
  return reading(path, [&] {
    File file(path);
    syntax_of(file.start());
    return parse(file.rest());
  });
}

}  // namespace sonde::input
