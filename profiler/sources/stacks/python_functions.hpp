// How reports name a Python function, and whose it is.
#pragma once

#include <fmt/format.h>

#include <string>

#include "model/caveats.hpp"
#include "sources/stacks/origin.hpp"
#include "sources/stacks/python_interpreter.hpp"

namespace sonde::stacks::python {

/// From `Solver.run.<locals>.step` and `main.<locals>.<lambda>` to `Solver.run.step` and
/// `<lambda> in main`.
inline std::string function_name(std::string name) {
  constexpr std::string_view locals = ".<locals>";
  for (std::size_t at = 0; (at = name.find(locals)) != name.npos;) name.erase(at, locals.size());
  if (name.empty()) return "(Python function)";
  const std::size_t last = name.rfind(".<");
  if (last == name.npos || !name.ends_with('>')) return name;
  return name.substr(last + 1) + " in " + name.substr(0, last);
}

/// The part of a path below the folder of the standard library or of installed packages, such as
/// `numpy/linalg/_linalg.py`; empty for a file that is elsewhere.
inline std::string_view installed_part(std::string_view file) {
  for (const std::string_view folder :
       {"/site-packages/", "/dist-packages/", "/lib/python3", "/lib64/python3"}) {
    const std::size_t at = file.rfind(folder);
    if (at != file.npos) return file.substr(file.find('/', at + folder.size() - 1) + 1);
  }
  return {};
}

/// What stands in the place of a library's name: `solver.py`, or `mesh/__init__.py`.
inline std::string_view module_name(std::string_view file) {
  if (const std::string_view part = installed_part(file); !part.empty()) return part;
  std::size_t slash = file.rfind('/');
  if (slash != file.npos && slash > 0 && file.ends_with("__.py"))
    slash = file.rfind('/', slash - 1);
  return file.empty() ? "(no module)" : file.substr(slash + 1);
}

inline Origin origin_of_file(std::string_view file) {
  const std::string_view name = file.substr(file.rfind('/') + 1);
  const std::string_view folder = file.substr(0, file.size() - name.size());
  // A package's command is a few lines in a folder `bin`, which call the package.
  const bool is_launcher = folder.ends_with("/bin/") && !name.ends_with(".py");
  return is_launcher || file.starts_with("<frozen ") || !installed_part(file).empty()
             ? Origin::library
             : Origin::user;
}

/// Of a native function in a program that has the interpreter linked into it.
inline bool is_of_the_interpreter(std::string_view symbol, std::string_view file) {
  if (file.empty()) return symbol != "main" && symbol != "_start" && !symbol.starts_with("_Z");
  return contains_any(file, {"Python/", "Objects/", "Modules/", "Parser/", "Include/"});
}

/// Adds a note if Python has run whose frames cannot be read.
inline void note_unknown_version(model::Caveats& caveats) {
  const Interpreter* const python = interpreter;
  if (python == nullptr || !has_run || python->is_readable()) return;
  const std::string version = python->minor == 0 ? "older" : fmt::format("3.{}", python->minor);
  caveats["Python's call stack"] = {
      model::SourceStatus::absent,
      fmt::format("Sonde reads CPython 3.10 to 3.13 with the GIL, and this one is {}{}, so its "
                  "native functions are shown instead",
                  python->is_free_threaded ? "a free-threaded " : "", version)};
}

}  // namespace sonde::stacks::python
