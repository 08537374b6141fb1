#include "config/caliper_dialect.hpp"

#include <fmt/format.h>

#include "config/caliper_names.hpp"
#include "config/configuration.hpp"
#include "config/setters.hpp"
#include "input/file.hpp"
#include "input/json.hpp"

namespace sonde::config {
namespace {

using input::Field;

/// Caliper's reader of JSON allows a comma before a closing bracket, line breaks in a string, and
/// any text after the value. Programs rely on all three.
std::string as_strict_json(std::string_view text) {
  std::string strict;
  bool is_in_string = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at] == '\n' || text[at] == '\r' || text[at] == '\t' ? ' ' : text[at];
    const bool closes = !is_in_string && (c == ']' || c == '}');
    if (const std::size_t last = closes ? strict.find_last_not_of(' ') : strict.npos;
        last != strict.npos && strict[last] == ',')
      strict[last] = ' ';
    strict += c;
    if (c == '\\' && at + 1 < text.size()) strict += text[++at];
    if (c == '"') is_in_string = !is_in_string;
    if (!is_in_string && (c == '[' || c == '{')) ++depth;
    if (closes && --depth == 0) break;
  }
  return strict;
}

void read_json(std::string_view text, const std::function<void(const Field&)>& read) try {
  read(input::Document(as_strict_json(text)).top());
} catch (const input::BadFile& error) {
  throw ConfigError(error.what());
}

void for_one_or_more(const Field& field, const std::function<void(const Field&)>& visit) {
  field.is_list() || field.is_null() ? field.for_items(visit) : visit(field);
}

/// The older form of a query has a list for each clause.
std::string query_of(const Field& clauses) {
  std::string query;
  clauses.for_members([&](const std::string& clause, const Field& list) {
    std::vector<std::string> parts;
    for_one_or_more(list, [&](const Field& part) {
      parts.push_back(part.is_object() ? part["expr"].text() : part.text());
      for (const char* key : {"as", "unit"}) {
        if (part.is_object() && part.has(key))
          parts.back() += fmt::format(" {} \"{}\"", key, part[key].text());
      }
    });
    if (clause != "level" && !parts.empty())
      query += fmt::format(" {} {}", clause, fmt::join(parts, ","));
  });
  return query;
}

void add_definition(const Field& spec, std::map<std::string, CaliperDialect::Definition>& options) {
  CaliperDialect::Definition definition;
  const Field query = spec.optional("query");
  if (query.is_list()) {
    query.for_items(
        [&](const Field& one) { definition.queries[one["level"].text()] = query_of(one); });
  } else {
    query.for_members(
        [&](const auto& level, const Field& one) { definition.queries[level] = one.text(); });
  }
  for_one_or_more(spec.optional("inherit"),
                  [&](const Field& name) { definition.inherited.push_back(name.text()); });
  definition.has_settings = spec.has("services") || spec.has("config");
  options[spec["name"].text()] = std::move(definition);
}

std::string text_of(const std::vector<Item>& items) {
  std::string text;
  for (const auto& [name, value, in_parentheses] : items) {
    text += in_quotes(name);
    if (value) text += in_parentheses ? '(' + *value + ')' : '=' + in_quotes(*value);
    text += ',';
  }
  return text;
}

const Recipe* recipe_of(const Item& item) {
  const auto found = std::ranges::find(recipes(), renamed(item).name, &Recipe::name);
  const bool is_well_formed = !item.value || item.in_parentheses;
  return found != recipes().end() && is_well_formed ? &*found : nullptr;
}

}  // namespace

class CaliperDialect::Translator {
 public:
  Translator(CaliperDialect& dialect, Tolerance tolerance, const OnUnknown& on_unknown)
      : dialect_(dialect), tolerance_(tolerance), on_unknown_(on_unknown) {}

  Translation run(std::string_view text) {
    std::vector<Item> kept;
    for (const Item& item : parse_items(text)) {
      if (item.name == "load" && item.in_parentheses) {
        for (const std::string& path : parse_words(*item.value))
          passes(item, [&] { dialect_.load(path); });
      } else if (dialect_.options_.contains(item.name)) {
        dialect_.defaults_[""].push_back(item);
      } else if (dialect_.recipes_.contains(item.name)) {
        leave_out(item, "Sonde cannot run a recipe that is defined by Caliper's services");
      } else if (recipe_of(item) != nullptr || is_usable_alone(item)) {
        kept.push_back(item);
      }
    }
    const auto format = std::ranges::find(kept, "output.format", &Item::name);
    const std::optional<Item> of_all = format != kept.end() ? std::optional(*format) : std::nullopt;
    const bool is_format_unfit = of_all && !suits_all(*of_all, kept);
    if (is_format_unfit)
      std::erase_if(kept, [](const Item& one) { return one.name == "output.format"; });
    for (Item& item : kept) {
      if (const Recipe* recipe = recipe_of(item))
        item = with_usable_options(item, *recipe, is_format_unfit ? of_all : std::nullopt);
    }
    if (is_format_unfit && !is_format_taken_)
      leave_out(*of_all, "No chosen recipe has this format");
    add_record_of_omissions(kept);
    return {text_of(kept), std::move(warnings_)};
  }

 private:
  void leave_out(const Item& item, std::string_view why) {
    if (!left_out_.insert(item.name).second) return;
    const bool names_it = why.find(item.name) != why.npos;
    warnings_.push_back(fmt::format("{}{} {} is left out", why, why.ends_with('?') ? "" : ".",
                                    names_it ? "It" : fmt::format("'{}'", item.name)));
  }

  /// False if the item is to be left out.
  bool passes(const Item& item, const std::function<void()>& check) {
    try {
      check();
      return true;
    } catch (const Unsupported& error) {
      if (!is_switched_off(item)) leave_out(item, error.what());
    } catch (const ConfigError& error) {
      if (tolerance_ != Tolerance::any_item) throw;
      leave_out(item, error.what());
    }
    return false;
  }

  static bool is_switched_off(const Item& item) try {
    return item.value && item.name != "level" && !to_bool(*item.value);
  } catch (const ConfigError&) {
    return false;
  }

  bool is_usable_alone(const Item& item) {
    bool is_programs = false;
    const bool has_passed = passes(item, [&] {
      try {
        Configuration().add(text_of({item}));
      } catch (const UnknownWord&) {
        if (!on_unknown_) throw;
        is_programs = true;
        on_unknown_(item);
      }
    });
    return has_passed && !is_programs;
  }

  static void check_in(const Recipe& recipe, const std::vector<Item>& options) {
    Configuration().add(fmt::format("{}({})", recipe.name, text_of(options)));
  }

  /// Caliper gives a format at the top level only to the recipes that have a choice.
  static bool suits_all(const Item& format, const std::vector<Item>& items) {
    return std::ranges::all_of(items, [&](const Item& item) {
      const Recipe* recipe = recipe_of(item);
      return recipe == nullptr || !recipe->has(table_file | timeline) ||
             can_write(*recipe, unquoted(*format.value));
    });
  }

  Item with_usable_options(const Item& item, const Recipe& recipe,
                           const std::optional<Item>& format) {
    std::vector<Item> kept;
    std::vector<Item> programs;
    for (const Item& option : parse_items(item.value.value_or(""))) {
      if (dialect_.options_.contains(option.name)) {
        programs.push_back(option);
      } else if (passes(option, [&] { check_in(recipe, {option}); })) {
        kept.push_back(option);
      }
    }
    if (format && recipe.has(table_file | timeline) &&
        can_write(recipe, unquoted(*format->value))) {
      kept.push_back(*format);
      is_format_taken_ = true;
    }
    for (const std::string& scope : {item.name, std::string()}) {
      if (recipe.has(of_regions))
        std::ranges::copy(dialect_.defaults_[scope], std::back_inserter(programs));
    }
    std::set<std::string> seen;
    for (const Item& option : programs) expand(option, recipe, seen, kept);
    return {item.name, text_of(kept), true};
  }

  /// Adds the options of Sonde's that an option of the program stands for.
  // NOLINTNEXTLINE(misc-no-recursion): each name is seen once
  void expand(const Item& option, const Recipe& recipe, std::set<std::string>& seen,
              std::vector<Item>& kept) {
    if (!seen.insert(option.name).second || is_switched_off(option)) return;
    const auto defined = dialect_.options_.find(option.name);
    if (defined == dialect_.options_.end()) {
      if (passes(option, [&] { check_in(recipe, {option}); })) kept.push_back(option);
      return;
    }
    const std::string value = option.value.value_or("true");
    std::vector<Item> meant;
    for (auto [level, query] : defined->second.queries) {
      if (const std::size_t at = query.find("{}"); at != query.npos) query.replace(at, 2, value);
      meant.push_back({level + "_query", query});
    }
    const bool is_usable = passes(option, [&] {
      if (defined->second.has_settings) throw Unsupported("Sonde does not have Caliper's services");
      check_in(recipe, meant);
    });
    if (!is_usable) return;
    for (const std::string& name : defined->second.inherited)
      expand({name, std::nullopt}, recipe, seen, kept);
    std::ranges::copy(meant, std::back_inserter(kept));
    kept.push_back({"metadata", text_of({{"opts:" + option.name, value}}), true});
  }

  /// So that whoever reads a file later knows what was asked for in vain.
  void add_record_of_omissions(std::vector<Item>& items) const {
    if (left_out_.empty()) return;
    const Item names{"sonde.left_out", fmt::to_string(fmt::join(left_out_, ","))};
    for (Item& item : items) {
      const Recipe* recipe = recipe_of(item);
      if (recipe != nullptr && recipe->traits != 0)
        item.value = item.value.value_or("") + text_of({{"metadata", text_of({names}), true}});
    }
  }

  CaliperDialect& dialect_;
  Tolerance tolerance_;
  const OnUnknown& on_unknown_;
  std::vector<std::string> warnings_;
  std::set<std::string> left_out_;
  bool is_format_taken_ = false;
};

void CaliperDialect::define_options(std::string_view json) {
  read_json(json, [&](const Field& top) {
    for_one_or_more(top, [&](const Field& spec) { add_definition(spec, options_); });
  });
}

void CaliperDialect::define_recipe(std::string_view json) {
  read_json(json, [&](const Field& spec) { recipes_.insert(spec["name"].text()); });
}

void CaliperDialect::load(const std::string& path) try {
  read_json(input::File(path).rest(), [&](const Field& top) {
    const auto add_recipe = [&](const Field& spec) { recipes_.insert(spec["name"].text()); };
    if (top.is_list() || top.has("name")) return for_one_or_more(top, add_recipe);
    for_one_or_more(top.optional("configs"), add_recipe);
    for_one_or_more(top.optional("options"),
                    [&](const Field& spec) { add_definition(spec, options_); });
  });
} catch (const std::system_error& error) {
  throw ConfigError(error.what());
} catch (const std::runtime_error& error) {
  throw ConfigError(fmt::format("'{}' is not usable JSON: {}", path, error.what()));
}

bool CaliperDialect::set_default(const std::string& recipe, const std::string& option,
                                 const std::string& value) {
  if (!options_.contains(option)) return false;
  defaults_[recipe].push_back({option, value});
  return true;
}

Translation CaliperDialect::translate(std::string_view text, Tolerance tolerance,
                                      const OnUnknown& on_unknown) {
  if (Configuration::asks_for_help(text)) return {"help", {}};
  return Translator(*this, tolerance, on_unknown).run(text);
}

bool speaks_for_the_job() {
  for (const char* variable : {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(variable)) return std::string_view(rank) == "0";
  }
  return true;
}

}  // namespace sonde::config
