#include "output/kernel_data.hpp"

#include <variant>

#include "model/names.hpp"
#include "output/csv.hpp"
#include "output/json_text.hpp"
#include "output/kernel_insides.hpp"
#include "output/notes.hpp"

namespace sonde::output {
namespace {

namespace launch = model::launch;
namespace names = model::names;
using analysis::Launches;
using analysis::LaunchSite;
using Number = std::optional<double>;

constexpr int version = 1;

/// An empty text, like a number without a value, is unknown or does not apply.
using Value = std::variant<Number, std::string>;
using Fields = std::vector<std::pair<std::string_view, Value>>;

/// The keys of the figures whose value is the most that any launch had.
constexpr auto figure_keys = std::to_array<std::pair<std::string_view, launch::Figure>>({
    {"grid_x", launch::grid_x},
    {"grid_y", launch::grid_y},
    {"grid_z", launch::grid_z},
    {"block_x", launch::block_x},
    {"block_y", launch::block_y},
    {"block_z", launch::block_z},
    {"registers", launch::registers},
    {"static_shared_bytes", launch::static_shared},
    {"dynamic_shared_bytes", launch::dynamic_shared},
    {"local_bytes", launch::local},
    {"blocks_per_sm", launch::blocks_per_sm},
});
constexpr std::string_view occupancy_key = "occupancy_percent";

Number times(Number value, double factor) { return value ? Number(*value * factor) : value; }

Fields operator+(Fields fields, const Fields& more) {
  fields.insert(fields.end(), more.begin(), more.end());
  return fields;
}

Fields sums_of(const Launches& all, std::string_view count_key) {
  return {{count_key, all.count},
          {"seconds", times(all.ns, 1e-9)},
          {"share_percent", times(all.share, 100)},
          {"mean_seconds", times(all.mean_ns, 1e-9)}};
}

Fields figures_of(const Launches& all) {
  const auto& ns = all.figures[launch::ns];
  Fields fields = sums_of(all, "launches") +
                  Fields{{"min_seconds", ns ? Number(ns->least / 1e9) : std::nullopt},
                         {"max_seconds", ns ? Number(ns->most / 1e9) : std::nullopt}};
  for (const auto& [key, figure] : figure_keys) {
    const auto& spread = all.figures.at(figure);
    fields.emplace_back(key, spread ? Number(spread->most) : std::nullopt);
  }
  return fields + Fields{{occupancy_key, all.occupancy},
                         {"occupancy_limit", fmt::to_string(fmt::join(all.limits, "+"))},
                         {"ranks", Number(all.ranks)}};
}

/// The figures that were not the same in all launches.
std::vector<std::pair<std::string_view, analysis::Spread>> ranges_of(const Launches& all) {
  std::vector<std::pair<std::string_view, analysis::Spread>> ranges;
  const auto add = [&](std::string_view key, launch::Figure figure) {
    if (const auto& spread = all.figures.at(figure); spread && spread->varies())
      ranges.emplace_back(key, *spread);
  };
  for (const auto& [key, figure] : figure_keys) add(key, figure);
  add(occupancy_key, launch::occupancy);
  return ranges;
}

Fields place_of(const LaunchSite& site) {
  const model::Place& place = site.place;
  return {{"function", place.function},
          {"file", place.file},
          {"line", place.line > 0 ? Number(place.line) : std::nullopt},
          {"callers", site.callers}};
}

Fields names_of(const analysis::Kernel& kernel) {
  return {{"name", kernel.name}, {"full_name", kernel.full_name}, {"label", kernel.label}};
}

Fields fields_of(const analysis::Kernel& kernel) {
  const bool has_sites = !kernel.sites.empty();
  return names_of(kernel) + figures_of(kernel) +
         place_of(has_sites ? kernel.sites[0] : LaunchSite{}) +
         Fields{{"other_sites", has_sites ? Number(kernel.sites.size() - 1) : std::nullopt}};
}

Fields fields_of(const analysis::Copies& copies) {
  const auto bound = [&](std::size_t above) -> Number {
    if (!copies.size_class || *copies.size_class + above >= launch::size_classes.size()) return {};
    return launch::size_classes.at(*copies.size_class + above);
  };
  return Fields{{"direction", std::string(names::of(names::directions, copies.direction))},
                {"memory", copies.memory},
                {"size_from", bound(0)},
                {"size_below", bound(1)}} +
         sums_of(copies, "copies") +
         Fields{{"bytes", copies.bytes}, {"gb_per_second", copies.bytes_per_ns}};
}

/// Counts keep all their digits.
std::string number_text(double value) {
  const bool is_whole = value == std::trunc(value) && std::abs(value) < 1e18;
  return is_whole ? std::to_string(std::llround(value)) : json_number(value);
}

Members members_of(const Fields& fields) {
  Members members;
  for (const auto& [key, value] : fields) {
    const auto* text = std::get_if<std::string>(&value);
    const Number number = text == nullptr ? std::get<Number>(value) : std::nullopt;
    members.emplace_back(key, text != nullptr && !text->empty() ? json_string(*text)
                              : number                          ? number_text(*number)
                                                                : "null");
  }
  return members;
}

Members members_of(const Fields& fields, const Launches& all) {
  Members ranges;
  for (const auto& [key, spread] : ranges_of(all))
    ranges.emplace_back(key, json_list({number_text(spread.least), number_text(spread.most)}));
  Members members = members_of(fields);
  members.emplace_back("ranges", json_object(ranges));
  return members;
}

Fields units_of(const analysis::Kernel& kernel, const Options& options) {
  Fields fields;
  if (!options.by.units) return fields;
  for (const UnitColumn& column : unit_columns())
    fields.emplace_back(column.key, column.value(kernel));
  const bool is_known = kernel.load && kernel.load->has_counters();
  return fields + Fields{{"bound", is_known ? std::string(kernel.load->bound()) : ""},
                         {"why_unknown", is_known || kernel.is_folded ? "" : bound_of(kernel)}};
}

Fields fields_of(const StallShare& stall) {
  return {{"stall", std::string(stall.words.name)}, {"samples_percent", stall.percent}};
}

Fields fields_of(const StalledLine& one) {
  return {{"file", one.line.file},
          {"line", Number(one.line.number)},
          {"stall", std::string(one.stall)},
          {"samples_percent", one.percent},
          {"text", one.text}};
}

std::string kernel_json(const analysis::Kernel& kernel, const Options& options) {
  Members members = members_of(fields_of(kernel) + units_of(kernel, options), kernel);
  if (options.by.stalls) {
    const auto each = [](const auto& one) { return json_object(members_of(fields_of(one))); };
    members.emplace_back("stalls", json_list(stalls_of(kernel), each));
    members.emplace_back("lines", json_list(stalled_lines_of(kernel, true), each));
  }
  members.emplace_back("sites", json_list(kernel.sites, [](const LaunchSite& site) {
                         return json_object(members_of(place_of(site) + figures_of(site), site));
                       }));
  return '\n' + json_object(members);
}

Fields ranges_field(const Launches& all) {
  std::string text;
  for (const auto& [key, spread] : ranges_of(all)) {
    append(text, "{}{}={}..{}", text.empty() ? "" : " ", key, number_text(spread.least),
           number_text(spread.most));
  }
  return {{"ranges", text}};
}

std::string csv_cell_of(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value))
    return text->empty() ? "" : csv_cell(support::printable(*text));
  const Number number = std::get<Number>(value);
  return number && std::isfinite(*number) ? number_text(*number) : "";
}

}  // namespace

std::string kernels_as_json(const analysis::KernelTable& table, const model::Summary& summary,
                            const Options& options) {
  const auto copies_json = [](const analysis::Copies& copies) {
    return '\n' + json_object(members_of(fields_of(copies)));
  };
  Members metadata;
  for (const auto& [key, value] : summary.metadata) metadata.emplace_back(key, json_string(value));
  return json_object(
             {{"format", json_string("sonde-kernels")},
              {"version", std::to_string(version)},
              {"ranks", std::to_string(summary.ranks)},
              {"kernels",
               json_list(table.kernels, [&](auto& one) { return kernel_json(one, options); })},
              {"copies", json_list(table.copies, copies_json)},
              {"notes", json_list(notes(summary), [](auto& note) { return json_string(note); })},
              {"metadata", json_object(metadata)}}) +
         '\n';
}

std::string kernels_as_csv(const analysis::KernelTable& table, const model::Summary& summary,
                           const Options& options) {
  std::vector<std::string_view> keys;
  for (const auto& [key, value] : fields_of(analysis::Kernel{}) + ranges_field({}) +
                                      fields_of(analysis::Copies{}) + units_of({}, options) +
                                      (options.by.stalls ? fields_of(StalledLine{}) : Fields{})) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  std::string text = fmt::format("kind,{},{}\n", fmt::join(keys, ","), names::version_key);
  const auto add = [&](const char* kind, const Fields& fields) {
    text += kind;
    for (const std::string_view key : keys) {
      const auto field = std::ranges::find(fields, key, &Fields::value_type::first);
      text += ',' + (field != fields.end() ? csv_cell_of(field->second) : "");
    }
    append(text, ",{}\n", version);
  };
  for (const analysis::Kernel& kernel : table.kernels) {
    add(kernel.is_folded ? "folded" : "kernel",
        fields_of(kernel) + ranges_field(kernel) + units_of(kernel, options));
    if (options.by.stalls) {
      for (const StallShare& stall : stalls_of(kernel))
        add("stall", names_of(kernel) + fields_of(stall));
      for (const StalledLine& line : stalled_lines_of(kernel, true))
        add("line", names_of(kernel) + fields_of(line));
    }
    if (!options.by.call_sites && !options.by.call_paths) continue;
    for (const LaunchSite& site : kernel.sites)
      add("site", names_of(kernel) + figures_of(site) + place_of(site) + ranges_field(site));
  }
  for (const analysis::Copies& copies : table.copies) add("memcpy", fields_of(copies));
  for (const std::string& note : notes(summary)) add("note", {{"name", note}});
  return text;
}

}  // namespace sonde::output
