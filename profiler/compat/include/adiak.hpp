// Adiak's interface for C++11; adiak.h describes the calls.
#ifndef SONDE_ADIAK_HPP
#define SONDE_ADIAK_HPP

#include <adiak.h>

// Programs rely on Adiak's header for several of these.
#include <array>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <iostream>
#include <list>
#include <set>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

namespace adiak {
namespace detail {

template <adiak_type_t type>
struct Text {
  Text(const std::string& text) : v(text) {}  // NOLINT(*-pass-by-value): so that casts are unique
  operator std::string() const { return v; }
  std::string v;
};

}  // namespace detail

// Kinds of value that reports have as plain text and numbers.
struct version : detail::Text<adiak_version> {
  using Text::Text;
};
struct path : detail::Text<adiak_path> {
  using Text::Text;
};
struct catstring : detail::Text<adiak_catstring> {
  using Text::Text;
};
struct jsonstring : detail::Text<adiak_jsonstring> {
  using Text::Text;
};
struct date {
  date(long seconds) : v(seconds) {}
  operator long() const { return v; }
  long v;
};

namespace detail {

/// Takes a value apart into items. It is a class so that each overload sees all the others.
class Items {
 public:
  bool set(const std::string& name, int category, const std::string& subcategory) const {
    return adiak_detail_set(name.c_str(), category, subcategory.c_str(), items_.data(),
                            items_.size()) == 0;
  }

  void open(adiak_type_t container, std::size_t count) {
    items_.push_back({container, "", static_cast<int>(count)});
  }

  void add(const char* text) { put(adiak_string, text ? text : ""); }
  void add(const std::string& text) { put(adiak_string, text); }
  template <adiak_type_t type>
  void add(const Text<type>& text) {
    put(type, text.v);
  }
  void add(double real) { put(adiak_double, adiak_detail_real(real, 0).characters); }
  void add(float real) { put(adiak_double, adiak_detail_real(real, 1).characters); }
  void add(date when) { put(adiak_date, std::to_string(when.v)); }
  void add(const timeval* time) { time ? add(*time) : put(adiak_timeval, ""); }
  void add(const timeval& time) {
    const double whole = static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_usec);
    put(adiak_timeval, adiak_detail_real(whole / 1e6, 0).characters);
  }

  template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value ||
                                                           std::is_enum<Integer>::value>::type>
  void add(Integer integer) {
    put(type_of(+integer), std::to_string(+integer));
  }

  template <class... Parameters>
  void add(const std::set<Parameters...>& set) {
    add_all(adiak_set, set);
  }

  template <class List, class = decltype(std::declval<const List&>().begin())>
  void add(const List& list) {
    add_all(adiak_list, list);
  }

  template <class First, class Second>
  void add(const std::pair<First, Second>& pair) {
    add(std::tie(pair.first, pair.second));
  }

  template <class... Fields>
  void add(const std::tuple<Fields...>& tuple) {
    open(adiak_tuple, sizeof...(Fields));
    add_fields(tuple, Count<sizeof...(Fields)>());
  }

 private:
  template <std::size_t count>
  using Count = std::integral_constant<std::size_t, count>;

  static adiak_type_t type_of(int /*number*/) { return adiak_int; }
  static adiak_type_t type_of(unsigned /*number*/) { return adiak_uint; }
  static adiak_type_t type_of(long /*number*/) { return adiak_long; }
  static adiak_type_t type_of(unsigned long /*number*/) { return adiak_ulong; }
  static adiak_type_t type_of(long long /*number*/) { return adiak_longlong; }
  static adiak_type_t type_of(unsigned long long /*number*/) { return adiak_ulonglong; }

  void put(adiak_type_t type, const std::string& text) {
    texts_.push_back(text);
    items_.push_back({type, texts_.back().c_str(), 0});
  }

  template <class Container>
  void add_all(adiak_type_t type, const Container& container) {
    const std::size_t own = items_.size();
    open(type, 0);
    for (const auto& item : container) {
      add(item);
      ++items_[own].count;
    }
  }

  template <class Tuple>
  void add_fields(const Tuple& /*tuple*/, Count<0> /*none*/) {}

  template <class Tuple, std::size_t count>
  void add_fields(const Tuple& tuple, Count<count> /*from_the_first*/) {
    add_fields(tuple, Count<count - 1>());
    add(std::get<count - 1>(tuple));
  }

  std::vector<adiak_detail_item> items_;
  std::list<std::string> texts_;
};

}  // namespace detail

// By value, as in Adiak: before C++17, a reference to a static constexpr member does not link.
// NOLINTBEGIN(performance-unnecessary-value-param)
template <class Value>
bool value(const std::string& name, Value content, int category = adiak_general,
           const std::string& subcategory = "") {
  detail::Items items;
  items.add(content);
  return items.set(name, category, subcategory);
}

/// A range. Two ints are a value and its category.
template <class Value, class = typename std::enable_if<!std::is_same<Value, int>::value>::type>
bool value(const std::string& name, Value low, Value high, int category = adiak_general,
           const std::string& subcategory = "") {
  detail::Items items;
  items.open(adiak_range, 2);
  items.add(low);
  items.add(high);
  return items.set(name, category, subcategory);
}
// NOLINTEND(performance-unnecessary-value-param)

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
