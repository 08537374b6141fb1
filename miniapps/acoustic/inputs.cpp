#include "miniapps/acoustic/inputs.hpp"

#include <fmt/format.h>

#include "miniapps/acoustic/segy/record.hpp"
#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using miniapp::BadInput;

void settle_shape(const Options& options, Inputs& inputs) {
  Problem& problem = inputs.problem;
  const ModelFile& model = inputs.model;
  if (!options.shape.empty() && !model.shape.empty() && options.shape != model.shape) {
    throw BadInput(fmt::format("{} has the shape ({}), but -d asks for ({})", model.what,
                               fmt::join(model.shape, ", "), fmt::join(options.shape, ", ")));
  }
  std::vector<int> shape = model.shape.empty() ? options.shape : model.shape;
  if (shape.empty()) shape.assign(options.dimensions.value_or(3), problem.shape[0]);
  if (options.dimensions.value_or(shape.size()) != shape.size()) {
    throw BadInput(
        fmt::format("-nd/--ndim: the grid ({}) has {} axes", fmt::join(shape, ", "), shape.size()));
  }
  problem.is_flat = shape.size() == 2;
  problem.shape = on_three_axes(shape, 1);
  if (std::ranges::max(problem.padded()) > stencil::max_side) {
    throw BadInput(fmt::format("-d and --nbl: the padded grid is {}, and no side may be above {}",
                               fmt::join(problem.along_axes(problem.padded()), " x "),
                               stencil::max_side));
  }
}

/// The option's values, or else the file's, or none.
std::vector<double> chosen(const std::string& name, const std::vector<double>& given,
                           const std::vector<double>& in_file, Inputs& inputs) {
  const bool is_flat = inputs.problem.is_flat;
  if (given.empty()) return in_file;
  if (given.size() != (is_flat ? 2 : 3)) {
    throw BadInput(fmt::format("--{}: expected a number for each of {}, not '{}'", name,
                               is_flat ? "x and z" : "x, y and z", fmt::join(given, " ")));
  }
  if (!in_file.empty() && in_file != given) {
    inputs.notes.push_back(fmt::format("--{0} replaces the {0} in '{1}', which is {2:.10g}", name,
                                       inputs.model.path, fmt::join(in_file, " ")));
  }
  return given;
}

void settle_spacing(const Options& options, Inputs& inputs) {
  const ModelFile& model = inputs.model;
  std::vector<double> given = options.spacing;
  if (given.size() == 1) given.assign(inputs.problem.axes().size(), options.spacing.front());
  if (given.empty() && !model.spacing_error.empty())
    throw BadInput(fmt::format("'{}': {}; give --spacing", model.path, model.spacing_error));
  const std::vector<double> spacing = chosen("spacing", given, model.spacing, inputs);
  if (!spacing.empty()) {
    inputs.problem.spacing = on_three_axes(spacing, spacing.front());
  } else if (!model.path.empty()) {
    inputs.notes.push_back(fmt::format("'{}' gives no spacing, so {} m is used; see --spacing",
                                       model.path, spacing_text(inputs.problem)));
  }
}

void settle_source(const Options& options, Inputs& inputs) {
  Problem& problem = inputs.problem;
  const ModelFile& model = inputs.model;
  const auto replaces = [&](const std::vector<double>& in_file, const Point& used) {
    return !in_file.empty() && in_file != problem.along_axes(used);
  };
  const bool is_on_other_grid =
      replaces(model.spacing, problem.spacing) ||
      replaces(model.origin.empty() ? std::vector<double>(model.shape.size()) : model.origin,
               problem.origin);
  std::vector<double> in_file = model.source;
  if (!in_file.empty() && options.source.empty() && (is_on_other_grid || !options.shots.empty())) {
    inputs.notes.push_back(
        fmt::format("the source in '{}' is not used, since {}", model.path,
                    is_on_other_grid ? "the grid has changed" : "--shots is given"));
    in_file.clear();
  }
  const std::vector<double> source = chosen("source", options.source, in_file, inputs);
  if (source.empty()) return;
  const Point place = on_three_axes(source, 0.0);
  if (const std::string why = why_outside(problem, place); !why.empty()) {
    throw BadInput(fmt::format(
        "{}: {}", options.source.empty() ? "the source in '" + model.path + "'" : "--source", why));
  }
  if (!coincide(problem, place, source_of(problem, 0))) problem.survey.sources = {place};
}

}  // namespace

Inputs read_inputs(const Options& options) {
  Inputs inputs{options.problem, {}, {}};
  auto& [problem, model, notes] = inputs;
  if (problem.model == Model::file) {
    model = segy::is_named(options.model) ? open_segy_model(options.model, options.shape)
                                          : open_hdf5_model(options.model, options.dataset);
    notes = model.notes;
  }
  settle_shape(options, inputs);
  settle_spacing(options, inputs);
  if (const auto origin = chosen("origin", options.origin, model.origin, inputs); !origin.empty())
    problem.origin = on_three_axes(origin, 0.0);
  settle_source(options, inputs);

  Survey& survey = problem.survey;
  survey.has_shots = !options.shots.empty();
  if (survey.has_shots) survey.sources = read_places(options.shots, problem, notes);
  if (!options.receivers.empty()) survey.receivers = read_places(options.receivers, problem, notes);
  if (!options.wavelet.empty())
    survey.wavelet = read_wavelet(options.wavelet, options.time.dt, notes);
  return inputs;
}

}  // namespace acoustic
