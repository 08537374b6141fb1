#include "input/builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "model/cali.hpp"
#include "model/names.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace sonde::input {
namespace {

namespace cali = model::cali;
namespace names = model::names;
using model::FrameKind;
using model::TableFile;

constexpr std::string_view function_attribute = "source.function#cali.sampler.pc";
constexpr std::string_view snapshot_attribute = "timeseries.snapshot";

bool names_kernel(std::string_view column) {
  return column == names::kernel_attribute || column == "rocm.kernel.name" || column == "Kernel";
}

/// Nothing if the two cannot be made one. A weight is 0 if it is not known.
std::optional<double> combined(Reduction how, double a, double b, std::array<double, 2> weights) {
  if (how == Reduction::add) return a + b;
  if (how == Reduction::least) return std::min(a, b);
  if (how == Reduction::most) return std::max(a, b);
  if (a == b) return a;
  if (how == Reduction::if_equal || weights[0] <= 0 || weights[1] <= 0) return std::nullopt;
  return (a * weights[0] + b * weights[1]) / (weights[0] + weights[1]);
}

void undo_escapes(Table& table) {
  using support::unescape_bytes;
  model::Metadata metadata;
  for (const auto& [key, value] : table.metadata) {
    if (key != names::version_key) metadata[unescape_bytes(key)] = unescape_bytes(value);
  }
  table.metadata = std::move(metadata);
  unescape_names(table);
  for (TableFile::Heading& one : table.metrics) one.title = unescape_bytes(one.title);
}

}  // namespace

PathId Builder::path(PathId parent, const model::Frame& frame) {
  if (frame.name.size() > limit::name_bytes)
    throw BadFile(fmt::format("a name has more than {} bytes", limit::name_bytes));
  const FrameKind above = table_.tree.kind(parent);
  if (!is_row(above) && !(above == FrameKind::function && frame.kind == above))
    throw BadFile(fmt::format("a {} has a row below it", kind_name(table_.tree[parent])));
  if (is_gpu_work(frame.kind) && frame.kind != FrameKind::kernel)
    throw BadFile(fmt::format("a {} cannot be a step of a path", kind_name(frame)));
  if (depths_[parent] == limit::path_depth)
    throw BadFile(fmt::format("regions are nested more than {} deep", limit::path_depth));
  const PathId added = table_.tree.add(parent, frame);
  if (added == depths_.size()) depths_.push_back(depths_[parent] + 1);
  return added;
}

PathId Builder::graft(PathId outer, PathId inner) {
  if (outer == 0) return inner;
  std::vector<PathId> steps;
  for (; inner != 0 && !grafts_.contains({outer, inner}); inner = table_.tree.parent(inner))
    steps.push_back(inner);
  if (grafts_.size() + steps.size() > 4 * records_.size() + limit::bare_rows)
    throw BadFile("the paths pass through too many rows that have no record");
  PathId at = inner == 0 ? outer : grafts_.at({outer, inner});
  for (; !steps.empty(); steps.pop_back())
    at = grafts_[{outer, steps.back()}] = path(at, table_.tree[steps.back()]);
  return at;
}

std::optional<std::size_t> Builder::metric(const TableFile::Heading& column) {
  const auto [known, is_new] = metrics_.try_emplace({column.title, column.attribute});
  if (!is_new) return known->second;
  if (is_order(column) || is_label_name(column.title) || is_understood(column.title))
    return std::nullopt;
  if (table_.metrics.size() == limit::metrics)
    throw BadFile(fmt::format("there are more than {} metrics", limit::metrics));
  known->second = table_.metrics.size();
  if (column.title == "count") count_ = known->second;
  table_.metrics.push_back({column});
  combines_.push_back(combine_of(column));
  return known->second;
}

void Builder::declare(const TableFile::Heading& column) { metric(column); }

bool Builder::is_understood(std::string_view column) {
  return column == names::rank_column || names_kernel(column) || column == function_attribute ||
         column == cali::channel_attribute || column == cali::block_attribute ||
         column == snapshot_attribute;
}

void Builder::note(const std::string& column, const std::string& text, Reading& reading) {
  if (column == names::rank_column) {
    reading.rank = support::number_in<double>(text).value_or(-1);
  } else if (names_kernel(column)) {
    reading.kernel = text;
  } else if (column == function_attribute) {
    reading.function = text;
  } else if (column == cali::channel_attribute) {
    reading.channel = text;
  } else if (column == cali::block_attribute && support::number_in<double>(text)) {
    reading.block = support::number_in<double>(text);
  } else if (column != names::activity_attribute || (text != "kernel" && text != "memcpy")) {
    if (column == snapshot_attribute) reading.is_of_timeseries = true;
    pass_over(column);
  }
}

void Builder::note(const TableFile::Heading& column, double value, Reading& reading) {
  if (const auto index = metric(column)) {
    reading.values.emplace_back(*index, value);
  } else if (is_order(column)) {
    reading.order = value;
  } else {
    if (column.title.starts_with("event.end#") || column.title.starts_with("event.set#"))
      reading.ends_no_region = true;
    note(column.title, fmt::to_string(value), reading);
  }
}

/// Some values would be counted twice if the records of a path were added up.
void Builder::drop_repeated_values(Reading& reading) {
  const auto has = [&](std::string_view title) {
    return std::ranges::any_of(reading.values, [&](const auto& value) {
      return table_.metrics[value.first].title == title;
    });
  };
  // Each record of a snapshot repeats its iterations, and one of them has its duration.
  const bool repeats_iterations = reading.is_of_timeseries && !has("timeseries.duration");
  if (!repeats_iterations && !reading.ends_no_region) return;
  std::erase_if(reading.values, [&](const auto& value) {
    const TableFile::Heading& column = table_.metrics[value.first];
    if (repeats_iterations && column.title == "loop.iterations") return true;
    if (!reading.ends_no_region || !is_span(column)) return false;
    pass_over(column.title + " of what is no region");
    return true;
  });
}

void Builder::add_to_channel(const Reading& reading) {
  TableFile::Channel& channel = table_.channels[reading.channel];
  auto& record = channel.records.emplace_back();
  record.loop = table_.tree[reading.path].name;
  record.block = reading.block;
  for (const auto& [metric, value] : reading.values) {
    const TableFile::Heading& heading = table_.metrics[metric];
    const std::size_t index =
        std::ranges::find(channel.headings, heading) - channel.headings.begin();
    if (index == channel.headings.size()) channel.headings.push_back(heading);
    record.values[index] = value;
  }
  if (reading.rank) pass_over(fmt::format("{} of {}", names::rank_column, reading.channel));
}

void Builder::combine(std::size_t record, const Reading& reading) {
  std::array<double, 2> weights{};
  if (count_) weights[0] = table_.metrics[*count_].values.get(record);
  for (const auto& [metric, value] : reading.values) {
    if (metric == count_) weights[1] = value;
  }
  for (const auto& [metric, value] : reading.values) {
    if (conflicts_.contains({record, metric})) continue;
    model::Column<double>& values = table_.metrics[metric].values;
    if (values.find(record) == nullptr) {
      values[record] = value;
      continue;
    }
    has_combined_ = true;
    if (const auto both = combined(combines_[metric], values[record], value, weights)) {
      if (!std::isfinite(*both)) throw BadFile("a sum is too large");
      values[record] = *both;
    } else {
      values.erase(record);
      conflicts_.emplace(record, metric);
    }
  }
}

void Builder::add(Reading reading) {
  const double rank = reading.rank.value_or(0);
  if (rank < 0 || rank >= static_cast<double>(limit::ranks) || rank != std::floor(rank)) {
    throw BadFile(fmt::format("a rank must be a whole number below {}", limit::ranks));
  }
  drop_repeated_values(reading);
  // A loop report has blocks of iterations, and no name for its channel.
  const auto is_of_iterations = [&](const auto& value) {
    const TableFile::Heading& column = table_.metrics[value.first];
    return column.title == "Iterations" || column.title == "Iter/s" ||
           column.title.ends_with("loop.iterations");
  };
  if (reading.channel.empty() && reading.block &&
      std::ranges::any_of(reading.values, is_of_iterations))
    reading.channel = "timeseries";
  if (!reading.channel.empty() && reading.channel != cali::tree_channel)
    return add_to_channel(reading);
  if (reading.block) pass_over(cali::block_attribute);

  PathId at = graft(reading.path, reading.call_path);
  if (reading.function && reading.call_path == 0) at = path(at, *reading.function);
  if (reading.kernel) at = path(at, model::frame_of_kind("kernel", *reading.kernel));
  table_.has_ranks = table_.has_ranks || reading.rank;
  if (reading.values.empty()) {
    ++bare_records_[{static_cast<int>(rank), at}];
    return;
  }
  if (reading.order) orders_.try_emplace(at, *reading.order);
  const auto [known, is_new] =
      records_.try_emplace({static_cast<int>(rank), at}, table_.records.size());
  if (is_new) table_.records.push_back({at, static_cast<int>(rank)});
  ++readings_;
  combine(known->second, reading);
}

/// A path of which the file has no value is still shown.
void Builder::keep_bare_records() {
  if (records_.empty() && !bare_records_.empty()) {
    remark("The file has no metric, so its records were counted.");
    table_.metrics.push_back({{"Records", "", "count"}});
  }
  std::set<PathId> known{0};
  for (const TableFile::Record& record : table_.records) known.insert(record.path);
  for (const auto& [place, count] : bare_records_) {
    if (records_.empty()) table_.metrics.back().values[table_.records.size()] = count;
    if (records_.empty() || !known.contains(place.second))
      table_.records.push_back({place.second, place.first});
  }
}

void Builder::remark_on_losses() {
  if (has_combined_) {
    remark(fmt::format("{} records were combined into {}, one for each path and rank.", readings_,
                       records_.size()));
  }
  if (!passed_over_.empty())
    remark(fmt::format("Attributes passed over: {}.", fmt::join(passed_over_, ", ")));
  std::set<std::string> titles;
  for (const auto& [record, metric] : conflicts_) titles.insert(table_.metrics[metric].title);
  if (!titles.empty()) {
    remark(fmt::format("Left out where the records of a path differ, since they do not add up: {}.",
                       fmt::join(titles, ", ")));
  }
}

Table Builder::finish(const model::Metadata& metadata, int newest_version) {
  const auto version = metadata.find(names::version_key);
  const bool is_sondes = version != metadata.end();
  if (is_sondes && version->second != std::to_string(names::table_version) &&
      version->second != std::to_string(newest_version)) {
    throw BadFile(fmt::format("it has version {}, and this Sonde reads up to version {}",
                              version->second.substr(0, 20), newest_version));
  }
  remark_on_losses();
  if (!is_sondes) keep_bare_records();

  table_.metadata = metadata;
  Table table{std::move(table_), is_sondes, std::move(notes_)};
  if (is_sondes) undo_escapes(table);
  // Each snapshot of a timeseries numbers its paths anew.
  if (has_combined_) orders_.clear();
  if (!is_sondes || !table.channels.empty()) arrange_paths(orders_, table);
  drop_empty_metrics(table);
  for (auto& [name, channel] : table.channels)
    std::ranges::stable_sort(channel.records, {},
                             [](const auto& one) { return std::tie(one.loop, one.block); });
  table.root_is_outside = is_root_outside(table);
  return table;
}

}  // namespace sonde::input
