// Adiak's interface for C++11; adiak.h describes the calls.
#ifndef SONDE_ADIAK_HPP
#define SONDE_ADIAK_HPP

#include <adiak.h>

#include <array>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace adiak {
namespace detail {

struct Text {
  Text(std::string text) : v(std::move(text)) {}
  std::string v;
};

}  // namespace detail

// Kinds of value that Sonde keeps as plain text and numbers.
struct version : detail::Text {
  using Text::Text;
};
struct path : detail::Text {
  using Text::Text;
};
struct catstring : detail::Text {
  using Text::Text;
};
struct jsonstring : detail::Text {
  using Text::Text;
};
struct date {
  date(long seconds) : v(seconds) {}
  long v;
};

namespace detail {

/// A class, so that each overload sees all the others.
struct Format {
  static std::string of(const char* text) { return text ? text : ""; }
  static std::string of(const std::string& text) { return text; }
  static std::string of(const Text& text) { return text.v; }
  static std::string of(double real) { return adiak_detail_real(real, 0).characters; }
  static std::string of(float real) { return adiak_detail_real(real, 1).characters; }
  static std::string of(date when) { return of(when.v); }
  static std::string of(const timeval* time) { return time ? of(*time) : ""; }
  static std::string of(const timeval& time) {
    return of((static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_usec)) / 1e6);
  }

  template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value ||
                                                           std::is_enum<Integer>::value>::type>
  static std::string of(Integer integer) {
    return std::to_string(+integer);
  }

  template <class... Parameters>
  static std::string of(const std::set<Parameters...>& set) {
    return "[" + joined(set) + "]";
  }

  template <class List, class = decltype(std::declval<const List&>().begin())>
  static std::string of(const List& list) {
    return "{" + joined(list) + "}";
  }

  template <class First, class Second>
  static std::string of(const std::pair<First, Second>& pair) {
    return "(" + of(pair.first) + "," + of(pair.second) + ")";
  }

  template <class... Fields>
  static std::string of(const std::tuple<Fields...>& tuple) {
    return "(" + fields(tuple, Count<sizeof...(Fields)>()) + ")";
  }

 private:
  template <std::size_t count>
  using Count = std::integral_constant<std::size_t, count>;

  template <class Items>
  static std::string joined(const Items& items) {
    std::string text;
    for (const auto& item : items) text += "," + of(item);
    return text.erase(0, 1);
  }

  template <class Tuple>
  static std::string fields(const Tuple& /*tuple*/, Count<0> /*none*/) {
    return "";
  }

  template <class Tuple, std::size_t count>
  static std::string fields(const Tuple& tuple, Count<count> /*from_the_first*/) {
    return fields(tuple, Count<count - 1>()) + (count > 1 ? "," : "") +
           of(std::get<count - 1>(tuple));
  }
};

}  // namespace detail

template <class Value>
bool value(const std::string& name, const Value& content, int category = adiak_general,
           const std::string& subcategory = "") {
  const std::string text = detail::Format::of(content);
  return adiak_namevalue(name.c_str(), category, subcategory.c_str(), "%s", text.c_str()) == 0;
}

/// A range. Two ints are a value and its category.
template <class Value, class = typename std::enable_if<!std::is_same<Value, int>::value>::type>
bool value(const std::string& name, const Value& low, const Value& high,
           int category = adiak_general, const std::string& subcategory = "") {
  return value(name, detail::Format::of(low) + "-" + detail::Format::of(high), category,
               subcategory);
}

inline void init(void* communicator) { adiak_init(communicator); }
inline void fini() { adiak_fini(); }
inline bool adiakversion() { return adiak_adiakversion() == 0; }
inline bool user() { return adiak_user() == 0; }
inline bool uid() { return adiak_uid() == 0; }
inline bool launchdate() { return adiak_launchdate() == 0; }
inline bool launchday() { return adiak_launchday() == 0; }
inline bool executable() { return adiak_executable() == 0; }
inline bool executablepath() { return adiak_executablepath() == 0; }
inline bool workdir() { return adiak_workdir() == 0; }
inline bool libraries() { return adiak_libraries() == 0; }
inline bool cmdline() { return adiak_cmdline() == 0; }
inline bool hostname() { return adiak_hostname() == 0; }
inline bool clustername() { return adiak_clustername() == 0; }
inline bool jobsize() { return adiak_job_size() == 0; }
inline bool mpi_version() { return adiak_mpi_version() == 0; }
inline bool mpi_library() { return adiak_mpi_library() == 0; }
inline bool mpi_library_version() { return adiak_mpi_library_version() == 0; }
inline bool numhosts() { return adiak_num_hosts() == 0; }
inline bool hostlist() { return adiak_hostlist() == 0; }
inline bool collect_all() { return adiak_collect_all() == 0; }
inline bool walltime() { return adiak_walltime() == 0; }
inline bool cputime() { return adiak_cputime() == 0; }
inline bool systime() { return adiak_systime() == 0; }
inline bool flush(const std::string& location = "") { return adiak_flush(location.c_str()) == 0; }
inline bool clean() { return adiak_clean() == 0; }

}  // namespace adiak

#endif
