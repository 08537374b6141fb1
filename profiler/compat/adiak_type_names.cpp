// adiak_type_to_string: a type in words, or in the codes of adiak_namevalue.
#include <adiak_tool.h>

#include <cstring>
#include <map>

#include "compat/notices.hpp"

namespace {

struct Name {
  const char* words;
  const char* code;  ///< of a container, its two brackets
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own type
std::string name_of(const adiak_datatype_t& type, bool in_words) {
  const std::map<adiak_type_t, Name> names{{adiak_long, {"long", "%ld"}},
                                           {adiak_ulong, {"unsigned long", "%lu"}},
                                           {adiak_longlong, {"long long", "%lld"}},
                                           {adiak_ulonglong, {"unsigned long long", "%llu"}},
                                           {adiak_int, {"int", "%d"}},
                                           {adiak_uint, {"unsigned int", "%u"}},
                                           {adiak_double, {"double", "%f"}},
                                           {adiak_date, {"date", "%D"}},
                                           {adiak_timeval, {"timeval", "%t"}},
                                           {adiak_version, {"version", "%v"}},
                                           {adiak_string, {"string", "%s"}},
                                           {adiak_catstring, {"catstring", "%r"}},
                                           {adiak_jsonstring, {"jsonstring", "%j"}},
                                           {adiak_path, {"path", "%p"}},
                                           {adiak_range, {"range of ", "<>"}},
                                           {adiak_set, {"set of ", "[]"}},
                                           {adiak_list, {"list of ", "{}"}},
                                           {adiak_tuple, {"tuple of ", "()"}}};
  const auto found = names.find(type.dtype);
  if (found == names.end()) return "unset";
  const auto [words, code] = found->second;
  if (code[0] == '%') return in_words ? words : code;
  std::string parts;
  for (int n = 0; n < type.num_subtypes; ++n)
    parts.append(n > 0 ? ", " : "") += name_of(*type.subtype[n], in_words);
  return in_words ? words + parts : code[0] + parts + code[1];
}

}  // namespace

char* adiak_type_to_string(adiak_datatype_t* type, int in_words) {
  char* text = nullptr;
  sonde::compat::guarded([&] { text = ::strdup(name_of(*type, in_words != 0).c_str()); });
  return text;
}
