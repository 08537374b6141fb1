#include "analysis/call_sites.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/function_names.hpp"

namespace sonde::analysis {
namespace {

using model::Frame;
using model::FrameKind;
namespace role = model::role;

bool has_any(const CallTree& tree, FrameKind kind) {
  for (PathId path = 1; path < tree.size(); ++path) {
    if (tree.kind(path) == kind) return true;
  }
  return false;
}

/// A function that takes a device lambda as a template argument only passes it on to a kernel. The
/// line that a user looks for is the line of its caller, where the lambda is written.
bool passes_lambda_on(std::string_view function) {
  return function.find("__nv_dl_wrapper_t<") != function.npos ||
         function.find("__nv_hdl_wrapper_t<") != function.npos;
}

bool is_users(const Frame& function, const NameTest& skipped) {
  if (function.has(role::library) || passes_lambda_on(function.name)) return false;
  if (!skipped) return true;
  const std::string name = short_function_name(function.name);
  return !skipped(name) && !skipped(support::unqualified(name)) && !skipped(function.name) &&
         !skipped(function.location.module);
}

class Regrouper {
 public:
  Regrouper(const Profile& profile, Callers shown, const NameTest& skipped)
      : all_(profile.tree), launched_(gpu_work_of(profile)), shown_(shown), skipped_(skipped) {}

  PathId add(PathId above, PathId path) {
    if (shown_ == Callers::none || all_.kind(all_.parent(path)) != FrameKind::caller)
      return tree.add(above, all_.frame_id(path));
    const PathId innermost = innermost_caller(path);
    const Frame user = all_[users_frame(all_, innermost, skipped_)];
    Frame call = all_[path];
    call.location = user.location;
    call.location.function = name_of(user);
    if (shown_ == Callers::above) {
      const std::string site = call.location.text();
      return tree.add(tree.add(above, {FrameKind::caller, site}), all_.frame_id(path));
    }
    return tree.add(shown_ == Callers::paths ? add_functions(above, innermost) : above, call);
  }

  CallTree tree;

 private:
  /// A launch may pass through a host function that the compiler has made, with the kernel's name.
  [[nodiscard]] PathId innermost_caller(PathId call) const {
    const PathId caller = all_.parent(call);
    const auto is_launched = [&](PathId work) { return all_[caller].name == all_[work].name; };
    const bool is_stub = all_.kind(all_.parent(caller)) == FrameKind::caller &&
                         std::ranges::any_of(launched_.get(call), is_launched);
    return is_stub ? all_.parent(caller) : caller;
  }

  /// Of a library's functions in a row, only the one that the user has called is kept.
  PathId add_functions(PathId above, PathId innermost) {
    std::vector<PathId> callers;
    for (PathId at = innermost; all_.kind(at) == FrameKind::caller; at = all_.parent(at))
      callers.push_back(at);
    bool is_in_library = false;
    for (; !callers.empty(); callers.pop_back()) {
      const Frame function = all_[callers.back()];
      const bool is_library = !is_users(function, skipped_);
      if (std::exchange(is_in_library, is_library) && is_library) continue;
      above = tree.add(above, {FrameKind::caller, name_of(function), "",
                               is_library ? role::library : model::Roles{}});
    }
    return above;
  }

  std::string_view name_of(const Frame& function) {
    const auto [name, is_new] = names_.try_emplace(function.name);
    if (is_new) name->second = short_function_name(function.name);
    return name->second;
  }

  const CallTree& all_;
  GpuWork launched_;
  Callers shown_;
  const NameTest& skipped_;
  std::map<std::string_view, std::string> names_;
};

}  // namespace

bool has_callers(const CallTree& tree) { return has_any(tree, FrameKind::caller); }

Profile with_callers(Profile profile, Callers shown, const NameTest& skipped) {
  const CallTree& all = profile.tree;
  if (!has_callers(all)) return profile;
  Regrouper regrouper(profile, shown, skipped);
  regrouper.tree = all.without_paths();
  std::vector<PathId> places(all.size());
  std::vector<bool> stays(all.size(), true);
  for (PathId path = 1; path < all.size(); ++path) {
    const PathId above = places[all.parent(path)];
    stays[path] = all.kind(path) != FrameKind::caller;
    places[path] = stays[path] ? regrouper.add(above, path) : above;
  }
  return moved(profile, std::move(regrouper.tree), places, stays);
}

PathId users_frame(const CallTree& tree, PathId innermost, const NameTest& skipped) {
  for (PathId at = innermost; tree.kind(at) == tree.kind(innermost); at = tree.parent(at)) {
    if (is_users(tree[at], skipped)) return at;
  }
  // Where a Python package is the program, its own line says more than its native wrappers.
  for (PathId at = innermost; tree.kind(at) == tree.kind(innermost); at = tree.parent(at)) {
    model::Frame function = tree[at];
    function.roles = 0;
    if (function.location.file.ends_with(".py") && is_users(function, skipped)) return at;
  }
  return innermost;
}

std::string_view without_clones(std::string_view name) {
  for (const char* suffix :
       {".cold.", ".cold]", ".part.", ".constprop.", ".isra.", ".lto_priv.", ".llvm."})
    name = name.substr(0, name.find(suffix, 1));
  if (name.ends_with(".cold")) name.remove_suffix(5);  // but not of Python's Solver.cold_start
  return name.ends_with(" [clone ") ? name.substr(0, name.rfind(" [clone ")) : name;
}

std::string short_function_name(std::string_view name) {
  if (name.starts_with("operator() in ")) name.remove_prefix(name.find(" in ") + 4);
  if (name.starts_with(".omp_outlined")) return "(OpenMP region)";  // as older Clang names them all
  if (name.starts_with('<')) return std::string(name);
  name =
      without_clones(name.substr(0, std::min(name.find("._omp_fn"), name.find(".omp_outlined"))));
  if (const std::size_t mark = name.find("_MOD_"); name.starts_with("__") && mark != name.npos)
    return fmt::format("{}::{}", name.substr(2, mark - 2), name.substr(mark + 5));
  const std::string bare = support::bare_name(name);
  return bare.substr(0, bare.find("::$_"));  // Clang's name for a lambda
}

model::Place place_of(const Frame& frame) {
  const model::Location& at = frame.location;
  const bool is_function = frame.kind == FrameKind::caller || frame.kind == FrameKind::function;
  return {is_function ? short_function_name(frame.title()) : std::string(at.function),
          std::string(at.file), at.line, at.offset};
}

Profile without_sampled_callers(Profile profile) {
  const CallTree& all = profile.tree;
  if (!has_any(all, FrameKind::function)) return profile;
  CallTree tree = all.without_paths();
  std::vector<PathId> places(all.size());
  std::vector<PathId> threads(all.size());  // the place of the nearest path that is no function
  std::vector<bool> stays(all.size());
  for (PathId path = 1; path < all.size(); ++path) {
    const bool is_function = all.kind(path) == FrameKind::function;
    const PathId above = threads[all.parent(path)];
    stays[path] = !is_function || profile.has(path, "samples");
    places[path] = stays[path] ? tree.add(above, all.frame_id(path)) : above;
    threads[path] = is_function ? above : places[path];
  }
  stays[root_path] = true;
  return moved(profile, std::move(tree), places, stays);
}

std::string missing_lines(const Profile& profile) {
  const CallTree& tree = profile.tree;
  std::set<std::string_view> modules;
  std::map<std::string_view, double> samples;
  double all_samples = 0;
  for (PathId path = 1; path < tree.size(); ++path) {
    const bool is_call =
        tree.kind(path) != FrameKind::caller && tree.kind(tree.parent(path)) == FrameKind::caller;
    const double count = profile.value(path, "samples");
    if (!is_call && count == 0) continue;
    all_samples += count;
    const Frame user = tree[users_frame(tree, is_call ? tree.parent(path) : path)];
    if (user.has(role::library) || user.location.offset == 0) continue;
    if (is_call) modules.insert(user.location.module);
    samples[user.location.module] += count;
  }
  for (const auto& [module, count] : samples) {
    if (count >= 10 && 10 * count >= all_samples) modules.insert(module);
  }
  if (modules.empty()) return "";
  if (constexpr bool reads_dwarf = SONDE_WITH_BACKTRACE; !reads_dwarf)
    return "this build of Sonde has no libbacktrace, which comes with GCC";
  return fmt::format(
      "no debug information was found for {}; compile with -g to see lines and inlined functions",
      fmt::join(modules, ", "));
}

}  // namespace sonde::analysis
