#include "sources/stacks/functions.hpp"

#include "sources/stacks/fortran.hpp"
#include "sources/stacks/lambdas.hpp"
#include "sources/stacks/python_functions.hpp"
#include "support/function_names.hpp"
#include "symbols/tail_calls.hpp"

namespace sonde::stacks {
namespace {

using model::FrameKind;
namespace role = model::role;

Function function_named(std::string_view name, Origin origin, model::Location location) {
  return {{.kind = FrameKind::function,
           .name = name,
           .roles = origin == Origin::user ? model::Roles{} : role::library,
           .location = location},
          origin};
}

Function without_file(Place place) {
  if (place.address == unknown_callers)
    return function_named("(callers unknown)", Origin::system, {});
  if (place.address == frames_left_out)
    return function_named("(frames left out)", Origin::library, {});
  return function_named("", Origin::user, {"(no module)"});
}

std::string plain_name(std::string_view symbol) {
  return support::demangled(std::string(symbol.substr(0, symbol.find('@'))));  // without a version
}

}  // namespace

std::vector<Function> Functions::of(std::span<const Place> places) {
  std::vector<Function> stack;
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    const std::vector<Function>& functions = at(*place);
    const bool enters_runtime =
        functions[0].origin == Origin::own || functions[0].origin == Origin::runtime;
    if (enters_runtime && !stack.empty() && stack.back().origin == Origin::user)
      std::ranges::copy(tail_caller_at(place[-1]), std::back_inserter(stack));
    std::ranges::copy(functions, std::back_inserter(stack));
  }
  return stack;
}

const std::vector<Function>& Functions::at(Place place) {
  const auto known = resolved_.find(place);
  return (known != resolved_.end() ? known : resolved_.emplace(place, resolve(place)).first)
      ->second;
}

const std::vector<Function>& Functions::tail_caller_at(Place place) {
  const auto [entry, is_new] = tail_callers_.try_emplace(place);
  if (!is_new || !modules_.contains(place.file)) return entry->second;
  symbols::SymbolTable& table = module_of(place.file).symbols;
  const auto* callee = symbols::callee_at(table, place.address);
  if (callee == nullptr) return entry->second;
  Function called = at({place.file, callee->address})[0];
  if (called.origin == Origin::runtime) return entry->second;
  const std::vector<std::uint64_t> jumps = symbols::tail_calls_of(table, *callee);
  called.frame.location = {called.frame.location.module, called.frame.location.file};
  return entry->second = jumps.size() == 1 ? at({place.file, jumps[0]}) : std::vector{called};
}

Functions::Module& Functions::module_of(std::uint32_t file) {
  std::unique_ptr<Module>& module = modules_[file];
  if (module != nullptr) return *module;
  const std::string path(map_.file(file).path);
  module.reset(new Module{kept(path.substr(path.rfind('/') + 1)),
                          {path, std::move(map_.file(file).image)},
                          symbols::SourceLines(path)});
  return *module;
}

Function Functions::python_function(python::Line line) {
  python::Texts& texts = python::lines.load()->texts;
  const std::string_view file = texts[line.file];
  Function function = function_named(
      kept(python::function_name(std::string(texts[line.name]))), python::origin_of_file(file),
      {python::module_name(file), file, static_cast<std::uint32_t>(line.number)});
  function.is_python = true;
  return function;
}

std::vector<Function> Functions::resolve(Place place) {
  if (place.is_python()) return {python_function(std::bit_cast<python::Line>(place.address))};
  if (place.file == Place::nowhere) return {without_file(place)};
  const Origin origin = map_.file(place.file).origin;
  if (origin == Origin::own) return {function_named("", origin, {})};
  Module& module = module_of(place.file);
  const auto* listed = module.symbols.function_at(place.address);
  if (listed == nullptr && origin == Origin::user &&
      module.symbols.code_at(place.address).second.starts_with(".plt")) {
    // The jump to a library's function is a part of the line that calls it, as inlined library code
    // is.
    Function jump = function_named("(PLT)", Origin::library, {module.name});
    jump.frame.roles |= role::inlined;
    return {jump};
  }
  // The debug information of a system's libraries takes long to read, and names nothing to change.
  const bool reads_lines = origin == Origin::user && module.symbols.may_have_lines();
  symbols::SourceLines::Symbol symbol;
  if (listed != nullptr)
    symbol = {listed->symbol, listed->address};
  else if (reads_lines)
    symbol = module.lines.symbol_at(place.address);
  std::string name = module.symbols.was_rewritten() ? "(file rewritten)" : plain_name(symbol.name);
  if (name.empty()) {
    symbol.address = module.symbols.start_of_function_at(place.address);
    if (symbol.address != 0)
      name = fmt::format("(no symbol) {}@{:#x}", module.name, symbol.address);
  }
  if (origin == Origin::runtime) name = with_mpi_name_of_c(std::move(name));
  if (origin != Origin::user) return {function_named(kept(name), origin, {module.name})};

  std::vector<symbols::SourceLines::Line> lines;
  if (reads_lines) lines = module.lines.lines_at(place.address);
  if (map_.file(place.file).has_interpreter &&
      python::is_of_the_interpreter(symbol.name, lines.empty() ? "" : lines.back().file))
    return {function_named(kept(name), Origin::interpreter, {module.name})};
  if (lines.empty()) {
    const auto offset =
        static_cast<std::uint32_t>(symbol.address != 0 ? place.address - symbol.address : 0);
    return {function_named(kept(name), origin_of_function(support::bare_name(name), ""),
                           {.module = module.name, .offset = offset})};
  }
  std::vector<Function> functions;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const std::string_view file = module.paths.of(module.symbols, line->file);
    if (!functions.empty() || symbol.name.empty() || is_made_up(symbol.name, line->function))
      name = plain_name(line->function);
    if (name.starts_with("operator()")) name = lambda_name(functions, file);
    functions.push_back(function_named(kept(name),
                                       origin_of_function(support::bare_name(name), file),
                                       {module.name, file, line->number}));
    if (functions.size() > 1) functions.back().frame.roles |= role::inlined;
  }
  return functions;
}

}  // namespace sonde::stacks
