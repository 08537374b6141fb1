#include <fmt/format.h>

#include <cmath>

#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/acoustic/input/units.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/format.hpp"
#include "miniapps/stencil/simulation.hpp"
#include "support/text.hpp"

namespace acoustic {
namespace {

namespace hdf5 = miniapp::hdf5;
using miniapp::BadInput;

/// Those of the dataset, then of the groups above it. Keys are asked for in lower case, and found
/// in any.
class Attributes {
 public:
  Attributes(const hdf5::File& file, const std::string& dataset) : file_(file) {
    for (std::filesystem::path owner = dataset;; owner = owner.parent_path()) {
      for (const std::string& key : file.attribute_keys(owner)) all_.push_back({owner, key});
      if (owner == owner.root_path()) break;
    }
  }

  std::optional<std::string> text(const std::string& key) {
    const Entry* entry = take(key);
    if (entry == nullptr) return std::nullopt;
    return hdf5::to_text(file_.attribute(entry->owner, entry->key).value_or(""));
  }

  /// Something that is no number gives a NaN.
  std::vector<double> numbers(const std::string& key) {
    const Entry* entry = take(key);
    if (entry == nullptr) return {};
    const std::vector<double> values = file_.numbers(entry->owner, entry->key);
    return values.empty() ? std::vector<double>{NAN} : values;
  }

  [[nodiscard]] std::vector<std::string> unused() const {
    std::vector<std::string> keys;
    for (const Entry& entry : all_) {
      if (!entry.is_used) keys.push_back(entry.key);
    }
    return keys;
  }

 private:
  struct Entry {
    std::string owner;
    std::string key;
    bool is_used = false;
  };

  const Entry* take(const std::string& key) {
    auto found = std::ranges::find(all_, key, &Entry::key);
    if (found == all_.end()) {
      found = std::ranges::find(
          all_, key, [](const Entry& entry) { return sonde::support::lower_case(entry.key); });
    }
    if (found == all_.end()) return nullptr;
    found->is_used = true;
    return &*found;
  }

  const hdf5::File& file_;
  std::vector<Entry> all_;
};

using Partly = std::vector<std::optional<double>>;

/// A value for each of `axes`, from the keys that are a prefix and an axis, or from a list under
/// the key `name`.
Partly per_axis(Attributes& attributes, const std::string& axes, const std::string& name,
                std::initializer_list<std::string> prefixes, bool has_list = true) {
  Partly values(axes.size());
  const auto set = [&](std::size_t axis, double value) {
    if (!std::isfinite(value)) throw BadInput(fmt::format("the {} must be in numbers", name));
    if (values[axis].value_or(value) != value) {
      throw BadInput(fmt::format("the attributes give the {} along {} as both {} and {}", name,
                                 axes[axis], values[axis].value_or(0), value));
    }
    values[axis] = value;
  };
  const std::vector<double> all = has_list ? attributes.numbers(name) : std::vector<double>();
  if (all.size() > 1 && all.size() != axes.size()) {
    throw BadInput(fmt::format("the {} has {} values, for {} axes", name, all.size(), axes.size()));
  }
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (!all.empty()) set(axis, all[axis % all.size()]);
    for (const std::string& prefix : prefixes) {
      for (const double value : attributes.numbers(prefix + axes[axis])) set(axis, value);
    }
  }
  return values;
}

std::vector<double> spacing_in(Attributes& attributes, const std::string& axes, double metres,
                               ModelFile& model) {
  Partly found = per_axis(attributes, axes, "spacing", {"spacing_", "d"});
  const auto given = std::ranges::count_if(found, [](auto value) { return value.has_value(); });
  if (axes.size() == 2 && !found[1] && !attributes.numbers("dy").empty())
    throw BadInput("it has dy and no dz, but the axes of a 2-D model are x and z");
  if (given == 0) return {};
  if (!found.front() || (!found.back() && given > 1))
    throw BadInput(fmt::format("it gives no spacing along {}", found.front() ? 'z' : 'x'));
  std::vector<double> spacing;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    spacing.push_back(metres * found[axis].value_or(found.front().value_or(0)));
    if (spacing.back() < min_spacing || spacing.back() > max_spacing) {
      throw BadInput(fmt::format("the spacing must be a number of metres from {} to {}, not {}",
                                 min_spacing, max_spacing, spacing.back()));
    }
    if (!found[axis]) {
      model.notes.push_back(fmt::format("'{}' gives no spacing along {}, so that along x is used",
                                        model.path, axes[axis]));
    }
  }
  return spacing;
}

void read_geometry(Attributes& attributes, ModelFile& model) {
  const std::string axes = model.shape.size() == 2 ? "xz" : "xyz";
  const std::string unit = attributes.text("length_units").value_or("m");
  const auto metres = in_metres.find(sonde::support::lower_case(unit));
  if (metres == in_metres.end())
    throw BadInput(fmt::format("the length_units must be m, km or ft, not '{}'", unit));
  try {
    model.spacing = spacing_in(attributes, axes, metres->second, model);
  } catch (const BadInput& error) {
    model.spacing_error = error.what();
  }
  const Partly none(axes.size());
  if (const Partly origin = per_axis(attributes, axes, "origin", {"origin_", "o"});
      origin != none) {
    for (const auto value : origin) model.origin.push_back(value.value_or(0) * metres->second);
  }
  const Partly source = per_axis(attributes, axes, "source", {"source_"}, false);
  if (std::ranges::count(source, std::optional<double>()) == 0) {
    for (const auto value : source) model.source.push_back(value.value_or(0) * metres->second);
  } else if (source != none) {
    model.notes.push_back(fmt::format(
        "the source in '{}' is not used, since it lacks one of its coordinates", model.path));
  }
}

double unit_in(Attributes& attributes) {
  const std::string units = attributes.text("units").value_or("km/s");
  const std::string name = sonde::support::lower_case(units);
  if (name == "km/s" || name == "m/s") return name == "m/s" ? 1000 : 1;
  throw BadInput(fmt::format("the units must be km/s or m/s, not '{}'", units));
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most = 12;
  if (names.size() > most) {
    names[most - 1] = fmt::format("and {} more", names.size() - most + 1);
    names.resize(most);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

void note_the_rest(const hdf5::File& file, const std::string& dataset, Attributes& attributes,
                   ModelFile& model) {
  const std::string format = attributes.text("format").value_or("");
  if (format == "sonde-output") {
    model.notes.push_back(fmt::format(
        "only the velocities, the grid and the source are taken from the run in '{}'", model.path));
    return;
  }
  if (format == "sonde-model") attributes.text("version");
  if (const auto keys = attributes.unused(); !keys.empty()) {
    model.notes.push_back(
        fmt::format("these attributes of '{}' are not used: {}", model.path, some_of(keys)));
  }
  const std::filesystem::path path = dataset;
  std::vector<std::string> others = file.members(path.parent_path());
  std::erase(others, path.filename().string());
  if (!others.empty()) {
    model.notes.push_back(fmt::format("only {} is read from '{}', and not: {}", dataset, model.path,
                                      some_of(others)));
  }
}

}  // namespace

ModelFile open_hdf5_model(const std::string& path, const std::string& dataset) {
  const hdf5::File file(path, hdf5::File::Mode::read);
  // Any file with the dataset is a model, such as an --output with snapshots.
  if (file.attribute("/", "format") == miniapp::Value("sonde-model"))
    hdf5::require_format(file, {"sonde-model", 1});
  if (!file.has(dataset)) {
    const std::string members = some_of(file.members("/"));
    throw BadInput(fmt::format(
        "'{}' has no dataset {}{}", path, dataset,
        members.empty() ? "" : "; name one as --model FILE:DATASET. It has " + members));
  }
  ModelFile model;
  model.path = path;
  model.what = fmt::format("{} in '{}'", dataset, path);
  model.shape = checked_shape(model.what, file.shape(dataset));
  model.advice_on_units = fmt::format("; for m/s, give {} the attribute units = 'm/s'", dataset);
  Attributes attributes(file, dataset);
  try {
    model.unit = unit_in(attributes);
    read_geometry(attributes, model);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("'{}': {}", path, error.what()));
  }
  note_the_rest(file, dataset, attributes, model);
  model.read = [path, dataset, is_flat = model.shape.size() == 2](const Box& box, double* values) {
    const hdf5::Block block = stencil::block_of(box, {}, box);
    hdf5::File(path, hdf5::File::Mode::read)
        .read(dataset, is_flat ? hdf5::squeezed(block, 1) : block, hdf5::Type::float64, values);
  };
  return model;
}

}  // namespace acoustic
