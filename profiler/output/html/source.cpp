// The hot source lines and their text, which source.js describes.
#include <array>
#include <ctime>

#include "output/html/data.hpp"
#include "support/source_file.hpp"

namespace sonde::output::html {
namespace {

using model::FrameKind;

// A page is passed on, so it holds little of the source.
constexpr std::size_t most_lines = 20;  ///< for each kind of cost
constexpr double least_share = 0.005;
constexpr std::uint32_t context = 3;  ///< lines before and after

enum Cost : std::uint8_t { sampled, in_calls, on_gpu, in_kernel };
using Costs = std::array<double, 4>;

struct Line {
  std::string function;
  Costs ns{};  ///< by Cost, summed over the ranks
  bool is_hot = false;
};

using File = std::map<std::uint32_t, Line>;

class Lines {
 public:
  /// Of a view with call sites.
  void add(const Profile& view, const analysis::NameTest& skipped) {
    const model::CallTree& tree = view.tree;
    wholes[in_calls] += static_cast<double>(view.wall_ns(root_path));
    for (PathId path = 1; path < tree.size(); ++path) {
      if (!model::is_call(tree.kind(path))) continue;
      const model::Location site = tree[path].location;
      const model::Location outer = tree[tree.parent(path)].location;
      if (site.line != outer.line || site.file != outer.file)  // else the outer call has its time
        charge(site, in_calls, static_cast<double>(view.wall_ns(path)));
    }
    view.column("gpu_time").for_each([&](PathId work, model::Number ns) {
      wholes[on_gpu] += static_cast<double>(ns);
      wholes[in_kernel] += static_cast<double>(ns);
      charge(tree[tree.parent(work)].location, on_gpu, static_cast<double>(ns));
      if (const auto* inside = view.insides.find(tree[work]))
        share_out(*inside, tree[work].name, static_cast<double>(ns));
    });
    view.column("sample_time").for_each([&](PathId path, model::Number ns) {
      wholes[sampled] += static_cast<double>(ns);
      // What a line calls in libraries, and in code without lines, is that line's cost.
      if (tree.kind(path) == FrameKind::function) path = analysis::users_frame(tree, path, skipped);
      for (; tree.kind(path) == FrameKind::function; path = tree.parent(path)) {
        model::Frame frame = tree[path];
        if (frame.location.line == 0 || frame.has(model::role::library)) continue;
        frame.location.function = frame.name;
        return charge(frame.location, sampled, static_cast<double>(ns));
      }
    });
  }

  /// Null if the location has no line.
  Line* at(const model::Location& location) {
    if (location.line == 0 || location.file.empty()) return nullptr;
    Line& line = files[std::string(location.file)][location.line];
    if (line.function.empty()) line.function = analysis::short_function_name(location.function);
    return &line;
  }

  void mark_hottest(Cost cost) {
    std::vector<Line*> costly;
    for (auto& [path, file] : files) {
      for (auto& [number, line] : file) {
        if (line.ns[cost] > least_share * wholes[cost]) costly.push_back(&line);
      }
    }
    std::ranges::stable_sort(costly, std::greater{}, [&](Line* line) { return line->ns[cost]; });
    costly.resize(std::min(costly.size(), most_lines));
    for (Line* line : costly) line->is_hot = true;
  }

  std::map<std::string, File> files;
  Costs wholes{};  ///< all samples, the run, and all GPU work twice

 private:
  /// A kernel's time goes to its lines as its samples do.
  void share_out(const model::inside::Kernel& kernel, std::string_view name, double ns) {
    double all = 0;
    for (const auto& [spot, samples] : kernel.samples) all += samples.total();
    for (const auto& [spot, samples] : kernel.samples) {
      if (samples.total() > 0)
        charge({"", spot.first.file, spot.first.number, 0, name}, in_kernel,
               ns * samples.total() / all);
    }
  }

  void charge(const model::Location& location, Cost cost, double ns) {
    if (Line* line = at(location)) line->ns[cost] += ns;
  }
};

/// The numbers of the hot lines and of those around them.
std::set<std::uint32_t> shown_lines(const File& file) {
  std::set<std::uint32_t> shown;
  for (const auto& [number, line] : file) {
    if (!line.is_hot) continue;
    for (std::uint32_t step = 0; step <= context; ++step) {
      if (step < number) shown.insert(number - step);
      if (number + step > number) shown.insert(number + step);
    }
  }
  return shown;
}

/// Tabs stay. Other control characters, and bytes that are no UTF-8, are spelt as in `\x1b`.
std::string code_of(std::string_view line) {
  std::string code;
  for (std::size_t tab = 0; (tab = line.find('\t')) != line.npos; line.remove_prefix(tab + 1))
    code += support::without_controls(line.substr(0, tab)) + '\t';
  return json_utf8_string(code + support::without_controls(line), true);
}

std::optional<std::time_t> start_of(const Profile& profile) {
  const auto date = profile.metadata.find("date");
  std::tm parts{};
  if (date == profile.metadata.end() ||
      ::strptime(date->second.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) == nullptr)
    return std::nullopt;
  return ::timegm(&parts);
}

std::string means_of(const Costs& sums, Ranks ranks) {
  return json_list(sums, [&](double ns) { return number(ns / static_cast<double>(ranks.size())); });
}

std::string data_of(const std::string& path, const File& file, Ranks ranks, bool with_text) {
  const std::set<std::uint32_t> shown = shown_lines(file);
  const support::SourceExcerpt excerpt =
      with_text ? support::read_source_lines(path, shown) : support::SourceExcerpt{};
  const auto start = start_of(ranks[0]);
  std::string lines = "[";
  for (const std::uint32_t at : shown) {
    Members members{{"line", number(at)}};
    if (excerpt.lines.contains(at)) members.emplace_back("code", code_of(excerpt.lines.at(at)));
    if (const auto line = file.find(at); line != file.end()) {
      members.insert(members.end(), {{"function", text(line->second.function)},
                                     {"costs", means_of(line->second.ns, ranks)},
                                     {"isHot", flag(line->second.is_hot)}});
    }
    if (members.size() > 1) separated(lines) += json_object(members);
  }
  return json_object({{"path", text(path)},
                      {"problem", text(excerpt.problem)},
                      {"isNewer", flag(start && excerpt.modified > *start)},
                      {"lines", lines + ']'}});
}

}  // namespace

std::string source_of(Ranks ranks, std::span<const model::Finding> findings,
                      const Options& options) {
  Lines lines;
  for_each_view(ranks, analysis::Callers::sites, options,
                [&](const Profile& view) { lines.add(view, options.skipped_callers); });
  for (const Cost cost : {sampled, in_calls, on_gpu, in_kernel}) lines.mark_hottest(cost);
  for (const model::Finding& finding : findings) {
    if (Line* line = lines.at(finding.place.location())) line->is_hot = true;
  }
  std::string files = "[";
  for (const auto& [path, file] : lines.files) {
    if (std::ranges::any_of(file, [](const auto& line) { return line.second.is_hot; }))
      separated(files) += data_of(path, file, ranks, options.with_source_text);
  }
  return json_object({{"hasText", flag(options.with_source_text)},
                      {"context", number(context)},
                      {"wholes", means_of(lines.wholes, ranks)},
                      {"files", files + ']'}});
}

}  // namespace sonde::output::html
