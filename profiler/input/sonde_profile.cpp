#include "input/readers.hpp"

#include <fmt/core.h>

#include "metrics/meters.hpp"
#include "model/names.hpp"
#include "model/profile_keys.hpp"
#include "support/text.hpp"

namespace sonde::input {
namespace {

namespace keys = model::profile_keys;
using model::FrameKind;
using model::MetricId;
using model::PathId;
using model::Profile;
using model::SourceStatus;

std::uint32_t index_of(const Field& field) {
  return static_cast<std::uint32_t>(field.whole(std::numeric_limits<std::uint32_t>::max()));
}

model::Roles roles_of(const Field& frame) {
  return static_cast<model::Roles>(frame.has("roles") ? frame["roles"].whole(0xFFFF) : 0);
}

int rank_of(const Field& field, int if_null = 0) {
  return field.is_null() ? if_null : static_cast<int>(field.whole(limit::ranks));
}

std::string text_or(const Field& field, const std::string& if_null = "") {
  return field.is_null() ? if_null : field.bytes();
}

model::Range read_range(const Field& field) {
  return field.is_null() ? model::Range{} : model::Range{field[0].whole(), field[1].whole()};
}

model::Amounts read_amounts(const Field& field) {
  return {field["count"].whole(), field["bytes"].whole(), read_range(field.optional("sizes"))};
}

/// All that is known of a metric that a file uses and does not describe.
model::Metric undescribed(const std::string& name) {
  return {.name = name, .title = name, .decimals = 3, .shown = model::Shown::always};
}

model::Metric read_metric(const Field& field) {
  model::Metric metric = undescribed(field["name"].bytes());
  const auto choose = [&]<class Enum>(Enum& member, const char* key, const auto& names) {
    if (field.has(key)) member = field[key].template among<Enum>(names);
  };
  metric.title = text_or(field.optional("title"), metric.name);
  metric.unit = text_or(field.optional("unit"));
  metric.source = text_or(field.optional("source"));
  if (field.has("decimals")) metric.decimals = static_cast<int>(field["decimals"].whole(17));
  if (field.has("least_ns")) metric.least_ns = field["least_ns"].amount();
  choose(metric.extent, "extent", keys::extents);
  choose(metric.combine, "combine", keys::combines);
  choose(metric.shown, "shown", keys::visibilities);
  return metric;
}

model::Caveats read_caveats(const Field& field) {
  const Field gpu = field["gpu"];
  model::Caveats caveats{{},
                         field["mismatched_ends"].whole(),
                         field["first_mismatch"].bytes(),
                         gpu.optional("knows_gaps").boolean()};
  SourceStatus& status = caveats[model::gpu_source] = {
      gpu["state"].among<SourceStatus::State>(keys::states),
      gpu["problem"].bytes(),
      {gpu["dropped"].whole(), gpu["invalid"].whole(), gpu["unmatched"].whole()}};
  // Files without the key `absent` say the same in these words.
  if (status.state == SourceStatus::absent && !gpu.optional("absent").boolean() &&
      !status.reason.starts_with("no GPU") && !status.reason.starts_with("the program did not"))
    status.state = SourceStatus::failed;
  field.optional("unmeasured").for_members([&](const std::string& source, const Field& why) {
    caveats[support::unescape_bytes(source)] = {SourceStatus::failed, why.bytes()};
  });
  caveats["samples"].losses.dropped = field.optional("dropped_samples").whole_or(0);
  field.optional("omissions").for_items([&](const Field& item) {
    caveats[text_or(item.optional("source"))].omissions[item["what"].bytes()] +=
        item["amount"].amount();
  });
  return caveats;
}

class ProfileReader {
 public:
  Profile read(const Field& field) {
    profile_.rank = rank_of(field.optional("rank"));
    profile_.job_size = rank_of(field.optional("job_size"), 1);
    if (profile_.rank >= profile_.job_size) field.refuse("the rank is not below the job's size");
    field["metadata"].for_members([&](const std::string& key, const Field& value) {
      profile_.metadata[support::unescape_bytes(key)] = value.bytes();
    });
    profile_.caveats = read_caveats(field);
    field.optional("traffic").for_items([&](const Field& pair) {
      profile_.traffic[{rank_of(pair["from"]), rank_of(pair["to"])}] += read_amounts(pair);
    });
    if (field.has(keys::insides)) profile_.insides = read_insides(field[keys::insides]);
    profile_.metrics = metrics::known_metrics();
    field.optional("metrics").for_items(
        [&](const Field& item) { add_metric(read_metric(item), item); });
    field.optional("frames").for_items([&](const Field& frame) {
      functions_.push_back(
          intern({FrameKind::function, frame["function"].bytes(), "", roles_of(frame)}, frame));
    });
    const Field rows = field[field.has(keys::rows_with_callers) ? keys::rows_with_callers : "rows"];
    if (rows[0]["parent"].whole() != 0) rows[0].refuse("the root has a parent");
    rows.for_items([&](const Field& row) { read_row(row); });
    return std::move(profile_);
  }

 private:
  MetricId add_metric(const model::Metric& metric, const Field& place) {
    const MetricId id = profile_.metrics.add(metric);
    if (id.index > MetricId::first_added + metrics::meters().size() + limit::metrics)
      place.refuse(fmt::format("there are more than {} metrics", limit::metrics));
    return id;
  }

  model::FrameId intern(model::Frame frame, const Field& location) {
    if (location.is_null()) return profile_.tree.intern(frame);
    const std::string module = text_or(location.optional("module"));
    const std::string file = text_or(location.optional("file"));
    const auto number = [&](const char* key) {
      return location.has(key) ? index_of(location[key]) : 0;
    };
    frame.location = {module, file, number("line"), number("offset")};
    return profile_.tree.intern(frame);
  }

  void read_values(const Field& field, std::span<const keys::Key> its_keys, PathId path) {
    for (const auto& [key, metric, is_required] : its_keys) {
      const Field value = is_required ? field[key] : field.optional(key);
      if (!value.is_null() && (value.whole() > 0 || is_required || metric == "gpu_busy"))
        profile_.add(path, metric, value.whole());
    }
    field.optional("metrics").for_members([&](const std::string& name, const Field& value) {
      const MetricId id = add_metric(undescribed(support::unescape_bytes(name)), value);
      if (!value.is_null()) profile_.add(path, id, value.number());
    });
  }

  void read_gpu_work(const Field& work, PathId row) {
    const std::string name = work["kernel"].bytes();
    model::Frame frame = model::frame_of_kind(work["kind"].text(), name);
    if (!is_gpu_work(frame.kind)) work["kind"].refuse("expected kernel, memcpy or memset");
    frame.direction = work["direction"].among<model::Direction>(model::names::directions);
    if (work["pageable"].boolean()) frame.roles |= model::role::pageable;
    const std::string label = text_or(work.optional("label"));
    const std::string file = text_or(work.optional("file"));
    frame.detail = label;
    frame.location.file = file;
    read_values(work, keys::of_gpu_work, profile_.tree.add(row, frame));
  }

  void read_samples(const Field& found, PathId row) {
    PathId path =
        profile_.tree.add(row, {FrameKind::thread, std::to_string(index_of(found["thread"]))});
    const Field frames = found["frames"];
    if (frames.size() == 0) found.refuse("a sample has no frame");
    for (std::size_t index = frames.size(); index-- > 0;) {
      if (frames[index].whole() >= functions_.size())
        frames[index].refuse("there is no such frame");
      path = profile_.tree.add(path, functions_[frames[index].whole()]);
    }
    read_values(found, keys::of_samples, path);
  }

  void read_uses(const std::string& use, const Field& field, PathId row) {
    const model::Amounts amounts = read_amounts(field);
    const auto* known =
        std::ranges::find(model::amount_metrics, use, [](auto& one) { return one.name; });
    if (known != model::amount_metrics.end())
      return profile_.add(row, MetricId::of_amount(known - model::amount_metrics.begin()), amounts);
    profile_.add(row, add_metric(undescribed(use), field), amounts.count);
    profile_.add(row, add_metric(undescribed(use + ".bytes"), field), amounts.bytes);
  }

  PathId add_row(const Field& field) {
    const std::string name = field["name"].bytes();
    const std::string kind = field["kind"].bytes();
    model::Frame frame = model::frame_of_kind(kind, name);
    if (!is_row(frame.kind)) field["kind"].refuse("this is no kind of row");
    if (field.has("roles")) frame.roles = roles_of(field);
    if (rows_.empty()) return rows_.emplace_back().first;
    if (field["parent"].whole() >= rows_.size()) field.refuse("the row does not follow its parent");
    const auto [parent, depth] = rows_[field["parent"].whole()];
    if (depth == limit::path_depth)
      field.refuse(fmt::format("regions are nested more than {} deep", limit::path_depth));
    const PathId row = profile_.tree.add(parent, intern(frame, field.optional("location")));
    return rows_.emplace_back(row, depth + 1).first;
  }

  void read_row(const Field& field) {
    const PathId row = add_row(field);
    field["ns_by_thread"].for_items(
        [&](const Field& pair) { profile_.add_time(row, index_of(pair[0]), pair[1].whole()); });
    profile_.add_unless_zero(row, "visits", field["visits"].whole());
    if (const model::Range range = read_range(field.optional("visit_ns")); !range.empty()) {
      profile_.add(row, "shortest_visit", range.least);
      profile_.add(row, "longest_visit", range.most);
    }
    if (field.optional("left_open").boolean()) profile_.add(row, "left_open", 1);
    read_values(field, keys::of_rows, row);
    field.optional("gpu").for_items([&](const Field& work) {
      if (!work.has("parts")) return read_gpu_work(work, row);
      work["parts"].for_items([&](const Field& part) { read_gpu_work(part, row); });
    });
    field.optional("samples").for_items([&](const Field& found) { read_samples(found, row); });
    field.optional("uses").for_members(
        [&](const std::string& use, const Field& amounts) { read_uses(use, amounts, row); });
    field.optional("tallies").for_members([&](const std::string& name, const Field& sum) {
      const bool is_known = std::ranges::count(keys::tallies, name) > 0;
      profile_.add(row,
                   is_known ? *profile_.metrics.find(name) : add_metric(undescribed(name), sum),
                   sum.amount());
    });
    field.optional("blocks").for_items([&](const Field& block) {
      profile_.blocks[row].push_back({block[0].whole(), block[1].whole()});
    });
  }

  Profile profile_;
  std::vector<model::FrameId> functions_;               ///< by their index in the file
  std::vector<std::pair<PathId, std::uint32_t>> rows_;  ///< by their index, and with their depth
};

}  // namespace

std::vector<Profile> read_sonde_profile(const Field& file) {
  const std::uint64_t version = file["version"].whole();
  std::vector<Profile> profiles;
  if (version == keys::version_of_one) {
    profiles.push_back(ProfileReader().read(file));
    return profiles;
  }
  if (version != keys::version_of_many) {
    file.refuse(fmt::format("it has version {}, and this Sonde reads up to version {}", version,
                            keys::version_of_many));
  }
  std::set<int> ranks;
  file["ranks"].for_items([&](const Field& rank) {
    if (!ranks.insert(profiles.emplace_back(ProfileReader().read(rank)).rank).second)
      rank.refuse("this rank is there twice");
  });
  if (profiles.empty()) file.refuse("it has no rank");
  return profiles;
}

}  // namespace sonde::input
