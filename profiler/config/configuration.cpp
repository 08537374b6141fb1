#include "config/configuration.hpp"

#include <fmt/format.h>

#include <numeric>
#include <ranges>

#include "analysis/call_sites.hpp"
#include "analysis/kernel_names.hpp"
#include "analysis/sample_clock.hpp"
#include "analysis/small_rows.hpp"
#include "config/caliper_names.hpp"
#include "metrics/meters.hpp"
#include "model/figures.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace sonde::config {
namespace {

namespace feature = model::feature;
using Choice = Configuration::Choice;

template <class Entry>
const Entry* find(std::span<const Entry> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Entry::name);
  return found == table.end() ? nullptr : &*found;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from_a : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (from_a == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

/// `within` is the recipe in whose parentheses the word stands, if any.
[[noreturn]] void reject(const std::string& word, const Recipe* within) {
  if (const LackedWord* lacked = find(lacked_words(), word))
    throw Unsupported(
        fmt::format("Sonde does not support Caliper's '{}': {}", word, lacked->remark));
  if (const Option* option = find(options(), word); option != nullptr && within != nullptr) {
    throw Unsupported(fmt::format("{} has no option '{}', which is for {}", within->name, word,
                                  recipes_with(option->traits)));
  }
  if (find(recipes(), word) != nullptr)
    throw ConfigError(fmt::format("{} is a recipe, and cannot stand for an option", word));
  std::vector<std::string_view> valid;
  for (const Option& option : options()) {
    if (within == nullptr || within->has(option.traits)) valid.push_back(option.name);
  }
  if (within == nullptr) std::ranges::transform(recipes(), back_inserter(valid), &Recipe::name);
  std::ranges::transform(lacked_words(), back_inserter(valid), &LackedWord::name);
  const std::string lowered = support::lower_case(word.substr(0, 64));
  const auto distance = [&](std::string_view name) { return edit_distance(lowered, name); };
  const std::string_view nearest = std::ranges::min(valid, {}, distance);

  std::string message =
      fmt::format("Unknown {}: {}", within != nullptr ? "option" : "config or parameter", word);
  if (within != nullptr) message += fmt::format(" (in {})", within->name);
  if (2 * distance(nearest) <= nearest.size() && find(lacked_words(), nearest) == nullptr)
    message += fmt::format(". Did you mean '{}'?", nearest);
  throw UnknownWord(message);
}

void apply(const Choice& choice, Settings& settings) {
  try {
    choice.option->apply(settings, choice.value);
  } catch (const Unsupported&) {
    throw;
  } catch (const ConfigError& error) {
    throw ConfigError(fmt::format("Option {}: {}", choice.option->name, error.what()));
  }
}

/// Checks the value too, so that a bad one is an error even where another takes priority.
Choice choice_of(const Item& given, const Recipe* within) {
  const Item item = renamed(given);
  const Option* option = find(options(), item.name);
  if (option == nullptr || (within != nullptr && !within->has(option->traits))) {
    reject(item.name, within);
  }
  if (!item.value && !option->value.empty()) {
    throw ConfigError(fmt::format("Option {} needs a value: {}", item.name, option->value));
  }
  Choice choice{option, item.value.value_or("true")};
  if (item.in_parentheses) choice.value = unquoted(choice.value);
  Settings trial;
  apply(choice, trial);
  return choice;
}

std::vector<Choice> choices_of(const Item& item, const Recipe& recipe) {
  if (item.value && !item.in_parentheses) {
    throw ConfigError(
        fmt::format("{0} is a recipe and takes no value; for a file, write "
                    "{0}(output={1})",
                    recipe.name, *item.value));
  }
  std::vector<Choice> choices;
  for (const Item& inner : parse_items(item.value.value_or(""))) {
    choices.push_back(choice_of(inner, &recipe));
  }
  return choices;
}

constexpr model::Features calls = feature::gpu | feature::mpi;

/// Some writers need every caller, and choose by themselves.
model::Profile with_chosen_callers(model::Profile view, const Report& report) {
  using analysis::Callers;
  const output::Options& options = report.settings.options;
  const Recipe& recipe = *report.recipe;
  if (recipe.has(lossless | advises | tabulates_kernels)) return view;
  if (!options.by.call_paths) view = analysis::without_sampled_callers(std::move(view));
  const Callers shown = options.by.call_paths    ? Callers::paths
                        : !options.by.call_sites ? Callers::none
                        : recipe.has(table_file) ? Callers::above
                                                 : Callers::sites;
  return analysis::with_callers(std::move(view), shown, options.skipped_callers);
}

void note_missing_insides(model::Features required, model::Profile& view) {
  using model::SourceStatus;
  if (view.insides.lack_lines())
    view.caveats["gpu_lines"] = {SourceStatus::absent,
                                 "build yours with nvcc -lineinfo, which does not slow them"};
  const bool is_told =
      view.caveats.has_failed("gpu_stalls") || view.caveats.has_failed("gpu_metrics");
  if ((required & feature::gpu_samplers) == 0 || is_told || !view.insides.kernels.empty() ||
      view.column("launches").empty())
    return;
  SourceStatus& status =
      view.caveats[(required & feature::gpu_stalls) != 0 ? "gpu_stalls" : "gpu_metrics"];
  status.state = SourceStatus::absent;
  status.reason =
      "the run was not made with that option, was too short, or always had other threads in CUDA";
}

}  // namespace

model::Features Report::required() const {
  const output::Options& options = settings.options;
  model::Features all = recipe->needs | settings.asked;
  if (options.by.rank_pairs) all |= feature::mpi;
  if (options.by.call_paths && recipe->has(lossless | web_page)) all |= feature::samples;
  const model::Metrics& known = metrics::known_metrics();
  // A metric that is not known beforehand may be one of the program's values.
  const auto source_of = [&](std::optional<model::MetricId> metric) {
    return metric ? metrics::feature_of(known[*metric].source) : feature::values;
  };
  for (const std::string& name : options.metrics.names) all |= source_of(known.find(name));
  for (const model::Selection& one : options.metrics.selections)
    all |= source_of(find_statistic(known, one.figure, one.of_readings));
  if (options.metrics.all || recipe->has(lossless | web_page)) all |= feature::values;
  if (options.with_series) all |= feature::loop_blocks;
  for (const model::Source* source : metrics::sources_in(all))
    all |= metrics::feature_of(source->needs);
  const bool has_calls = ((all | settings.welcome) & (calls | feature::openmp)) != 0;
  if (has_calls && (options.by.call_sites || options.by.call_paths)) all |= feature::call_sites;
  return all;
}

model::Profile Report::view_of(model::Profile profile) const {
  profile = analysis::with_sample_clock(std::move(profile), settings.samples_wall_clock);
  if (recipe->has(table_file))
    profile = analysis::without_kernel_labels(std::move(profile));
  else if (!recipe->has(lossless))
    profile = analysis::with_labels_of_rows(std::move(profile));
  model::Profile view = analysis::filtered(std::move(profile), settings.filter);
  if (settings.options.layout.min_share > 0)
    view = analysis::with_frames(view, analysis::without_serial_number);
  const bool tells_places = (needs() & feature::call_sites) != 0 || recipe->has(lists_samples);
  const std::string missing_lines = tells_places ? analysis::missing_lines(view) : "";
  view = with_chosen_callers(std::move(view), *this);
  for (const auto& [key, value] : settings.metadata) view.metadata[key] = value;
  view.metadata["sonde.recipe"] = recipe->name;
  if (recipe->has(config::lossless)) return view;
  // The GPU's two samplers have their notes in common.
  const model::Features samplers =
      (needs() & feature::gpu_samplers) != 0 ? feature::gpu_samplers : 0;
  if (samplers == 0) view.insides = {};
  const model::Features wanted =
      settings.options.metrics.all ? ~model::Features{0} : needs() | samplers;
  for (auto& [name, status] : view.caveats.sources) {
    const model::Features source = metrics::feature_of(name);
    // Where there is a GPU, a failure to measure it matters even to a report that can do without.
    const bool matters = source == feature::gpu && status.state != model::SourceStatus::absent &&
                         view.metadata.contains("gpu.driver");
    if ((source & ~required() & ~samplers) != 0 && !matters) status.reason.clear();
    // Advice takes only a hint from samples, so their gaps are no news to its reader.
    const bool is_incidental = (source & feature::samples & ~required()) != 0 && recipe->has(text);
    const bool is_of_timeline = (source & feature::events & ~required()) != 0;
    if ((source & ~wanted) != 0 || is_incidental || is_of_timeline) status = {};
  }
  note_missing_insides(required(), view);
  if (!missing_lines.empty()) view.caveats["lines"] = {model::SourceStatus::absent, missing_lines};
  for (const std::string& name : settings.options.metrics.names) {
    if (!view.metrics.find(name))
      view.caveats[name] = {model::SourceStatus::absent, "there is no metric of this name"};
  }
  for (const model::Selection& one : settings.options.metrics.selections) {
    if (!find_statistic(view.metrics, one.figure, one.of_readings))
      view.caveats[one.figure] = {model::SourceStatus::absent, "the run has no such value"};
  }
  return view;
}

std::string Report::text_of(std::span<const model::Profile> views) const {
  if (const auto* file = std::get_if<const output::FileWriter*>(&recipe->writer))
    return (*file)->write(views, settings.options);
  const output::TextWriter& writer = *std::get<const output::TextWriter*>(recipe->writer);
  return writer.print(writer.merged(views, settings.options), settings.options);
}

bool Report::is_merged() const {
  const std::string path = settings.directory + settings.output;
  return settings.across_ranks &&
         std::ranges::none_of(std::array{"%rank%", "%mpi.rank%", "%pid%", "%hostname%"},
                              [&](const char* key) { return path.find(key) != path.npos; });
}

model::Features Configuration::required() const {
  model::Features needs = 0;
  for (const Report& report : reports_) needs |= report.required();
  return needs;
}

model::Features Configuration::needs() const {
  model::Features needs = 0;
  for (const Report& report : reports_) needs |= report.needs();
  return needs;
}

std::vector<std::string> Configuration::warnings() const {
  std::vector<std::string> found;
  std::ranges::transform(unused_, std::back_inserter(found), warning_about);
  return found;
}

std::string Configuration::warning_about(std::string_view unused_option) {
  return fmt::format("option '{}' has no effect: no chosen recipe has it", unused_option);
}

bool Configuration::asks_for_help(std::string_view text) {
  return std::ranges::count(parse_items(text), "help", &Item::name) > 0;
}

void Configuration::add(std::string_view text) {
  std::vector<std::pair<const Recipe*, std::vector<Choice>>> wanted;
  for (const Item& given : parse_items(text)) {
    const Item item = renamed(given);
    if (const Recipe* recipe = find(recipes(), item.name)) {
      wanted.emplace_back(recipe, choices_of(item, *recipe));
    } else {
      top_level_.push_back(choice_of(item, nullptr));
      unused_.insert(top_level_.back().option->name);
    }
  }
  const auto writes_files = [](const Recipe* recipe) { return recipe->has(table_file | timeline); };
  const bool is_beside_files = std::ranges::any_of(reports_, writes_files, &Report::recipe) ||
                               std::ranges::any_of(std::views::keys(wanted), writes_files);
  for (auto& [recipe, choices] : wanted) add_report(*recipe, std::move(choices), is_beside_files);
  for (Report& report : reports_) {
    if (report.recipe->has(web_page)) report.settings.asked |= required() & feature::events;
  }
}

void Configuration::set_default(const std::string& recipe, const std::string& option,
                                const std::string& value) {
  const Recipe* within = find(recipes(), renamed({recipe, std::nullopt}).name);
  if (within == nullptr && !recipe.empty()) reject(recipe, nullptr);
  Choice choice = choice_of({option, value}, within);
  (within != nullptr ? recipe_defaults_[within] : top_level_).push_back(std::move(choice));
}

void Configuration::add_report(const Recipe& recipe, std::vector<Choice> choices,
                               bool is_beside_files) {
  std::ranges::copy(recipe_defaults_[&recipe], std::back_inserter(choices));
  // A format at the top level is first of all for the recipes that have no text.
  std::ranges::copy_if(top_level_, std::back_inserter(choices), [&](const Choice& choice) {
    return choice.option->name != "output.format" || !recipe.has(text) ||
           (!is_beside_files && can_write(recipe, choice.value));
  });

  Settings settings;
  settings.output = recipe.default_output;
  settings.welcome = recipe.welcomes;
  // Samples that could disturb the program are taken only on request.
  if (support::cpu_timers_interrupt_calls()) settings.welcome &= ~feature::samples;
  settings.append = recipe.has(Trait::text);
  settings.options.by.modules = !recipe.has(files_samples);
  std::set<const Option*> taken;  // the first choice of each option wins
  for (const Choice& choice : choices) {
    const Option& option = *choice.option;
    const bool is_implied = (option.implied_by & (recipe.needs | recipe.welcomes)) != 0;
    if (is_implied || recipe.has(option.traits)) unused_.erase(option.name);
    if (!recipe.has(option.traits) || !(taken.insert(&option).second || option.repeatable))
      continue;
    apply(choice, settings);
    if (!option.repeatable) settings.metadata[fmt::format("opts:{}", option.name)] = choice.value;
  }
  settle_format(recipe, settings);
  const model::Features shown = recipe.needs | settings.welcome | settings.asked;
  if (settings.options.by.call_sites && (shown & calls) == 0 &&
      !recipe.has(lists_samples | lists_threads))
    settings.welcome |= calls;
  if (!recipe.has(lossless)) settings.filter.sources = shown | settings.welcome;
  reports_.push_back({&recipe, std::move(settings)});
}

}  // namespace sonde::config
