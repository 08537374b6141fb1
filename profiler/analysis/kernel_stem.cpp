#include "analysis/kernel_stem.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <vector>

#include "support/function_names.hpp"
#include "support/numbers.hpp"

namespace sonde::analysis {
namespace {

using std::string_view;
using support::bare_name;
using support::unqualified;
using Texts = std::vector<string_view>;

constexpr std::size_t npos = string_view::npos;
constexpr std::size_t longest_arguments = 24;
constexpr int deepest = 24;  ///< of the template arguments that are looked at

bool contains(string_view text, string_view part) { return text.find(part) != npos; }

Texts tokens_of(string_view text) {
  Texts tokens;
  for (std::size_t at = 0; at < text.size(); at += tokens.back().size())
    tokens.push_back(text.substr(at, support::end_of_token(text, at) - at));
  return tokens;
}

/// The template arguments of a type or a function, and of the scopes around it.
Texts arguments_of(string_view name) {
  Texts arguments;
  for (const string_view brackets : tokens_of(name)) {
    if (!brackets.starts_with('<') || brackets.size() < 3) continue;
    const char* start = brackets.data() + 1;
    for (const string_view token : tokens_of(brackets.substr(1))) {
      if (token != "," && token != ">") continue;
      arguments.emplace_back(start + (*start == ' ' && start < token.data() ? 1 : 0), token.data());
      start = token.data() + 1;
    }
  }
  return arguments;
}

/// Each argument is followed by its own arguments.
void add_arguments(string_view name, Texts& all, int depth = 0) {  // NOLINT(misc-no-recursion)
  for (const string_view argument : depth < deepest ? arguments_of(name) : Texts{}) {
    all.push_back(argument);
    add_arguments(argument, all, depth + 1);
  }
}

/// Whether the name is of the machinery that runs a user's code, and so says little.
bool is_of_library(string_view bare) {
  return std::ranges::any_of(
      std::initializer_list<string_view>{"std::", "cuda::", "cub::", "thrust::", "Kokkos::",
                                         "RAJA::", "camp::", "c10::", "__", "at::native::gpu_"},
      [&](string_view start) { return bare.starts_with(start); });
}

/// `update`, or `Solver::update` where the scope is named like a class.
std::string function_with_class(string_view bare) {
  const string_view last = unqualified(bare);
  if (last.size() == bare.size()) return std::string(bare);
  const string_view scope = unqualified(bare.substr(0, bare.size() - last.size() - 2));
  if (last == "operator()") return std::string(scope);
  const bool is_class = scope.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 0;
  return is_class ? std::string(scope) + "::" + std::string(last) : std::string(last);
}

/// Empty unless the type is a lambda of the user's.
std::string lambda_name(string_view type) {
  const Texts tokens = tokens_of(type);
  const auto is_lambda = [](string_view token) { return token.starts_with("{lambda"); };
  const auto first = std::ranges::find_if(tokens, is_lambda);
  if (first == tokens.end()) return "";
  const string_view last = *std::find_if(tokens.rbegin(), tokens.rend(), is_lambda);
  const string_view number = last.substr(last.rfind('#') + 1);
  const std::string lambda = "lambda#" + std::string(number.substr(0, number.find('}')));
  const std::string function = bare_name(type.substr(0, first->data() - type.data()));
  if (is_of_library(function)) return "";
  return function.empty() ? lambda : function_with_class(function) + "::" + lambda;
}

/// The first lambda among the arguments, or the lambda that the first one only passes on.
std::string main_lambda(const Texts& arguments) {
  std::string name;
  const char* end = nullptr;
  for (const string_view argument : arguments) {
    if (end != nullptr && argument.data() >= end) break;
    if (std::string found = lambda_name(argument); !found.empty()) {
      name = std::move(found);
      end = argument.data() + argument.size();
    }
  }
  return name;
}

/// Empty unless the argument is a class that is not a library's.
std::string class_name(string_view argument) {
  constexpr auto others = std::to_array<string_view>(
      {"void", "bool", "char", "short", "int", "long", "float", "double", "true", "false", "uchar",
       "ushort", "uint", "ulong", "longlong", "ulonglong"});
  const bool is_value = argument.starts_with('(') && !argument.starts_with("(anonymous");
  if (argument.empty() || is_value || argument.find_last_of("*&") == argument.size() - 1) return "";
  const std::string bare = bare_name(argument);
  const string_view element =
      string_view(bare).substr(0, bare.find_last_not_of("1234") + 1);  // of float4
  const bool is_class = std::isalpha(static_cast<unsigned char>(bare[0])) != 0 &&
                        std::ranges::count(others, element) == 0 && !is_of_library(bare);
  return is_class ? std::string(unqualified(bare)) : "";
}

/// The last class that calls itself a functor, since outer ones are adaptors; or the first class.
std::string main_functor(const Texts& arguments) {
  std::string functor;
  for (const string_view argument : arguments) {
    std::string name = class_name(argument);
    if (functor.empty() || contains(name, "unctor")) functor = std::move(name);
  }
  return functor;
}

/// `<float, 4>`, without namespaces; empty if that is long.
std::string short_arguments(string_view kernel) {
  std::string text;
  for (const string_view argument : arguments_of(kernel)) {
    if (contains(argument, "<")) return "";
    const bool is_value = argument.starts_with('(') && !argument.starts_with("(anonymous");
    text.append(text.empty() ? "<" : ", ")
        .append(is_value ? argument.substr(argument.rfind(')') + 1) : unqualified(argument));
  }
  return text.empty() || text.size() > longest_arguments ? "" : text + '>';
}

/// Thrust runs many algorithms through one kernel, and names them in a namespace such as `__fill`.
std::string library_kernel(string_view full_name, string_view bare) {
  constexpr string_view mark = "cuda_cub::__";
  const string_view last = unqualified(bare);
  if (const std::size_t at = full_name.find(mark); at != npos && !last.starts_with("Device")) {
    const string_view algorithm = full_name.substr(at + mark.size());
    return "thrust::" + std::string(algorithm.substr(0, algorithm.find_first_of(":<,>")));
  }
  return std::string(bare.substr(0, bare.find(':'))) + "::" + std::string(last);
}

/// Kokkos labels a kernel that has no label with its functor's type, mangled or not.
bool is_users_label(string_view label) {
  if (label.empty() || contains(label, "lambda(") || contains(label, "__nv_")) return false;
  const std::string symbol = "_ZTS" + std::string(label.substr(0, label.find('/')));
  return label.find_first_of("123456789NZ") != 0 || support::demangled(symbol) == symbol;
}

/// The names at the start of a symbol that cannot be demangled, as in `_ZN3cub6ReduceI...`.
std::string leading_names(string_view symbol) {
  std::string names;
  string_view rest = symbol.substr(std::min(symbol.find_first_not_of("_ZNL"), symbol.size()));
  for (;;) {
    const string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    const std::size_t length = support::number_in<std::uint16_t>(digits).value_or(0);
    if (length == 0 || digits.size() + length > rest.size()) break;
    names.append(names.empty() ? "" : "::").append(rest.substr(digits.size(), length));
    rest.remove_prefix(digits.size() + length);
  }
  return names.empty() ? std::string(symbol) : names;
}

}  // namespace

KernelStem kernel_stem(string_view full_name, string_view label) {
  if (is_users_label(label)) return {std::string(label)};
  if (full_name.starts_with("_Z")) return {std::string(unqualified(leading_names(full_name)))};
  if (full_name.empty()) return {"(unnamed)"};
  if (full_name.find_first_of("(<") == npos) return {std::string(full_name)};
  Texts arguments;
  add_arguments(full_name, arguments);
  if (std::string lambda = main_lambda(arguments); !lambda.empty()) return {lambda};
  const std::string bare = bare_name(full_name);
  const std::string functor = main_functor(arguments);
  if (bare.starts_with("Kokkos::") && !functor.empty()) return {functor};
  const bool is_library = is_of_library(bare) && contains(bare, "::");
  const std::string kernel =
      is_library ? library_kernel(full_name, bare) : std::string(unqualified(bare));
  if (!functor.empty()) return {kernel + '<' + functor + '>'};
  return {kernel, short_arguments(full_name)};
}

}  // namespace sonde::analysis
