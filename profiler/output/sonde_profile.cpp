// Sonde's own format, which loses nothing. See docs/formats.md. Objects have their keys in order.
#include <utility>

#include "analysis/call_sites.hpp"
#include "model/names.hpp"
#include "model/profile_keys.hpp"
#include "output/json_text.hpp"
#include "output/stored_insides.hpp"
#include "output/writers.hpp"

namespace sonde::output {
namespace {

namespace keys = model::profile_keys;
namespace names = model::names;
using std::to_string;

SortedMembers members_of(const model::Amounts& amounts) {
  SortedMembers json{{"count", to_string(amounts.count)}, {"bytes", to_string(amounts.bytes)}};
  if (!amounts.sizes.empty())
    json["sizes"] = fmt::format("[{},{}]", amounts.sizes.least, amounts.sizes.most);
  return json;
}

std::string write_traffic(const model::Traffic::value_type& traffic) {
  const auto& [ends, amounts] = traffic;
  SortedMembers json = members_of(amounts);
  json.insert({{"from", to_string(ends.first)}, {"to", to_string(ends.second)}});
  return json_sorted_object(json);
}

std::string write_metric(const model::Metric& metric) {
  return json_sorted_object({{"name", json_string(metric.name)},
                             {"title", json_string(metric.title)},
                             {"unit", json_string(metric.unit)},
                             {"decimals", to_string(metric.decimals)},
                             {"source", json_string(metric.source)},
                             {"extent", json_string(names::of(keys::extents, metric.extent))},
                             {"combine", json_string(names::of(keys::combines, metric.combine))},
                             {"shown", json_string(names::of(keys::visibilities, metric.shown))},
                             {"least_ns", json_number(metric.least_ns)}});
}

SortedMembers members_of(const model::Caveats& caveats) {
  const model::SourceStatus& status = caveats.gpu();
  SortedMembers gpu{{"state", json_string(names::of(keys::states, status.state))},
                    {"problem", json_string(status.reason)},
                    {"dropped", to_string(status.losses.dropped)},
                    {"invalid", to_string(status.losses.invalid)},
                    {"unmatched", to_string(status.losses.unmatched)}};
  if (caveats.knows_gpu_gaps) gpu["knows_gaps"] = "true";
  if (status.state == model::SourceStatus::absent) gpu["absent"] = "true";
  SortedMembers json{{"gpu", json_sorted_object(gpu)},
                     {"mismatched_ends", to_string(caveats.mismatched_ends)},
                     {"first_mismatch", json_string(caveats.first_mismatch)}};
  SortedMembers unmeasured;
  std::vector<std::string> omissions;
  for (const auto& [source, its] : caveats.sources) {
    if (source != model::gpu_source && !its.reason.empty())
      unmeasured[source] = json_string(its.reason);
    for (const auto& [what, amount] : its.omissions) {
      SortedMembers one{{"what", json_string(what)}, {"amount", json_exact_number(amount)}};
      if (!source.empty()) one["source"] = json_string(source);
      omissions.push_back(json_sorted_object(one));
    }
  }
  if (!unmeasured.empty()) json["unmeasured"] = json_sorted_object(unmeasured);
  if (!omissions.empty()) json["omissions"] = json_list(omissions);
  if (const std::uint64_t dropped = caveats.of("samples").losses.dropped; dropped > 0)
    json["dropped_samples"] = to_string(dropped);
  return json;
}

class ProfileWriter {
 public:
  ProfileWriter(const Profile& profile, std::string& text)
      : profile_(profile),
        tree_(profile.tree),
        text_(text),
        launched_(analysis::gpu_work_of(profile)) {
    for (const MetricId id : profile.measured()) {
      if (std::ranges::count(keys::tallies, profile.metrics[id].name) > 0 &&
          (id.is_builtin() || !model::Metrics().find(profile.metrics[id].name))) {
        tallies_.push_back(id);
      } else if (!id.is_builtin()) {
        added_.push_back(id);
      }
    }
  }

  void write(SortedMembers json) {
    json.merge(members_of(profile_.caveats));
    if (profile_.job_size > 1)
      json.insert({{"rank", to_string(profile_.rank)}, {"job_size", to_string(profile_.job_size)}});
    SortedMembers metadata;
    for (const auto& [key, value] : profile_.metadata) metadata[key] = json_string(value);
    json["metadata"] = json_sorted_object(metadata);
    if (!profile_.traffic.empty()) json["traffic"] = json_list(profile_.traffic, write_traffic);
    if (!profile_.insides.kernels.empty()) json[keys::insides] = json_of(profile_.insides);
    if (!added_.empty())
      json["metrics"] =
          json_list(added_, [&](MetricId id) { return write_metric(profile_.metrics[id]); });
    if (const auto frames = number_functions(); !frames.empty()) json["frames"] = json_list(frames);
    // Scripts expect one row for all the sites of a call, so the tree with callers has its own key.
    const bool has_callers = analysis::has_callers(tree_);
    json["rows"] = "";
    if (has_callers) json[keys::rows_with_callers] = "";
    append_sorted_object(text_, json, [&](const std::string& key) {
      if (key != "rows" || !has_callers) return append_rows();
      const Profile merged = analysis::with_callers(profile_, analysis::Callers::none);
      ProfileWriter writer(merged, text_);
      writer.function_numbers_ = function_numbers_;
      writer.append_rows();
    });
  }

 private:
  static void add_location(const model::Location& location, SortedMembers& json) {
    if (!location.module.empty()) json["module"] = json_string(location.module);
    if (!location.file.empty()) json["file"] = json_string(location.file);
    if (location.line > 0) json["line"] = to_string(location.line);
    if (location.offset > 0) json["offset"] = to_string(location.offset);
  }

  std::vector<std::string> number_functions() {
    std::vector<std::string> list;
    for (model::FrameId id = 0; id < tree_.frames().size(); ++id) {
      if (tree_.frames().kind(id) != model::FrameKind::function) continue;
      const model::Frame frame = tree_.frames()[id];
      SortedMembers json{{"function", json_string(frame.name)}, {"module", json_string("")}};
      add_location(frame.location, json);
      if (frame.roles != 0) json["roles"] = to_string(frame.roles);
      function_numbers_[id] = list.size();
      list.push_back(json_sorted_object(json));
    }
    return list;
  }

  /// Empty if the path has none of the metrics.
  std::string values_of(PathId path, const std::vector<MetricId>& metrics) {
    SortedMembers json;
    for (const MetricId id : metrics) {
      if (profile_.has(path, id))
        json[profile_.metrics[id].name] = json_exact_number(profile_.value(path, id));
    }
    return json.empty() ? "" : json_sorted_object(json);
  }

  std::string write_leaf(PathId path, std::span<const keys::Key> its_keys, SortedMembers json) {
    for (const auto& [key, metric, is_required] : its_keys) {
      if (is_required || profile_.whole(path, metric) > 0)
        json[key] = to_string(profile_.whole(path, metric));
    }
    if (std::string values = values_of(path, added_); !values.empty()) json["metrics"] = values;
    return json_sorted_object(json);
  }

  static SortedMembers describe_work(const model::Frame& frame) {
    return {{"kind", json_string(kind_name(frame))},
            {"kernel", json_string(frame.name)},
            {"direction", json_string(names::of(names::directions, frame.direction))},
            {"pageable", fmt::to_string(frame.has(model::role::pageable))}};
  }

  std::string write_part(PathId work) {
    const model::Frame frame = tree_[work];
    SortedMembers json = describe_work(frame);
    if (!frame.detail.empty()) json["label"] = json_string(frame.detail);
    if (!frame.location.file.empty()) json["file"] = json_string(frame.location.file);
    return write_leaf(work, keys::of_gpu_work, std::move(json));
  }

  /// Of paths that differ only in their label and their file. Scripts rely on one entry for them.
  std::string write_gpu_work(std::span<const PathId> alike) {
    if (alike.size() == 1) return write_part(alike[0]);
    SortedMembers json = describe_work(tree_[alike[0]]);
    for (const auto& [key, metric, is_required] : keys::of_gpu_work) {
      std::uint64_t sum = 0;
      for (const PathId work : alike) sum += profile_.whole(work, metric);
      if (is_required || sum > 0) json[key] = to_string(sum);
    }
    json["parts"] = json_list(alike, [&](PathId work) { return write_part(work); });
    return json_sorted_object(json);
  }

  std::string write_launched(const std::vector<PathId>& work) {
    std::string list = "[";
    for (auto first = work.begin(); first != work.end();) {
      const auto end = std::find_if(first, work.end(), [&](PathId next) {
        return analysis::is_listed_before(tree_[*first], tree_[next]);
      });
      separated(list) += write_gpu_work({std::exchange(first, end), end});
    }
    return list + ']';
  }

  std::string write_samples(const analysis::Stack& stack) {
    const auto number = [&](model::FrameId id) { return to_string(function_numbers_[id]); };
    return write_leaf(
        stack.path, keys::of_samples,
        {{"frames", json_list(stack.functions, number)}, {"thread", to_string(stack.thread)}});
  }

  std::string write_uses(PathId row) {
    SortedMembers uses;
    for (std::size_t index = 0; index < model::amount_metrics.size(); ++index) {
      const MetricId amount = MetricId::of_amount(index);
      if (profile_.has(row, amount))
        uses[profile_.metrics[amount].name] =
            json_sorted_object(members_of(profile_.amounts(row, amount)));
    }
    return uses.empty() ? "" : json_sorted_object(uses);
  }

  /// Leaves out an empty value.
  void put(std::string_view key, std::string_view value) {
    if (!value.empty()) separated(text_).append("\"").append(key).append("\":").append(value);
  }

  void append_row(PathId row, PathId parent) {
    const auto pairs = [](const auto& items) {
      return json_list(items, [](const auto& item) {
        const auto [first, second] = item;
        return '[' + to_string(first) + ',' + to_string(second) + ']';
      });
    };
    const model::Frame frame = tree_[row];
    const std::string kind = kind_name(frame);
    if (const auto* blocks = profile_.blocks.find(row)) put("blocks", pairs(*blocks));
    if (const auto* work = launched_.find(row)) put("gpu", write_launched(*work));
    for (const keys::Key& key : keys::of_rows) {
      if (profile_.has(row, key.metric)) put(key.name, to_string(profile_.whole(row, key.metric)));
    }
    put("kind", json_string(kind));
    if (profile_.has(row, "left_open")) put("left_open", "true");
    SortedMembers location;
    add_location(frame.location, location);
    if (!location.empty()) put("location", json_sorted_object(location));
    put("metrics", values_of(row, added_));
    put("name", json_string(frame.name));
    put("ns_by_thread", pairs(profile_.times.get(row)));
    put("parent", to_string(parent));
    if (frame.roles != 0 && frame.roles != model::frame_of_kind(kind, frame.name).roles)
      put("roles", to_string(frame.roles));
    if (const auto* samples = samples_.find(row)) put("samples", json_list(*samples));
    put("tallies", values_of(row, tallies_));
    put("thread_ns", to_string(profile_.thread_ns(row)));
    put("uses", write_uses(row));
    if (profile_.has(row, "shortest_visit")) {
      append(text_, R"(,"visit_ns":[{},{}])", profile_.whole(row, "shortest_visit"),
             profile_.whole(row, "longest_visit"));
    }
    put("visits", to_string(profile_.whole(row, "visits")));
    put("wall_ns", to_string(profile_.wall_ns(row)));
  }

  void append_rows() {
    for (const analysis::Stack& stack : analysis::stacks_of(profile_))
      samples_[stack.row].push_back(write_samples(stack));
    std::vector<PathId> numbers(tree_.size());
    PathId count = 0;
    text_ += '[';
    for (PathId path = 0; path < tree_.size(); ++path) {
      if (!is_row(tree_.kind(path))) continue;
      numbers[path] = count++;
      separated(text_) += '{';
      append_row(path, numbers[tree_.parent(path)]);
      text_ += '}';
    }
    text_ += ']';
  }

  const Profile& profile_;
  const model::CallTree& tree_;
  std::string& text_;
  analysis::GpuWork launched_;
  model::Column<std::vector<std::string>> samples_;  ///< by row
  model::Column<std::size_t> function_numbers_;      ///< by frame: the index in `frames`
  std::vector<MetricId> tallies_;                    ///< the metrics under that key
  std::vector<MetricId> added_;                      ///< the metrics that have no key of their own
};

std::string write(std::span<const Profile> profiles, const Options& /*options*/) {
  std::string text;
  text.reserve(room_for(profiles.size() * profiles[0].tree.size(), 200));
  if (profiles.size() == 1) {
    ProfileWriter(profiles[0], text)
        .write(
            {{"format", json_string(keys::format)}, {"version", to_string(keys::version_of_one)}});
  } else {
    append(text, R"({{"format":"{}","version":{},"ranks":[)", keys::format, keys::version_of_many);
    for (const Profile& profile : profiles)
      ProfileWriter(profile, text += &profile == profiles.data() ? "\n" : ",\n").write({});
    text += "]}";
  }
  text += '\n';
  return text;
}

}  // namespace

const FileWriter sonde_profile{write};

}  // namespace sonde::output
