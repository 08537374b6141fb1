/* Caliper's annotation classes. Empty in C. */
#include <caliper/cali.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_ANNOTATION_H)
#define SONDE_CALI_ANNOTATION_H

#include <sonde/sonde.hpp>
#include <string>
#include <type_traits>

namespace cali {

class ScopeAnnotation : sonde::Region {
 public:
  explicit ScopeAnnotation(const char* name) : Region(name) {}
};

class Function : sonde::Region {
 public:
  explicit Function(const char* name) : Region(name) {}
};

/// A loop that lasts until end(), or as long as the object.
class Loop {
 public:
  struct Iteration {
    ~Iteration() {}  // not trivial, so that compilers do not call the variable unused
  };

  explicit Loop(const char* name) : loop_(cali_detail_begin_loop(name)) {}
  Loop(const char* name, const char* id) : Loop(name) { cali_detail_tag_loop(loop_, id); }
  Loop(Loop&& other) noexcept : loop_(other.loop_) { other.loop_ = nullptr; }
  Loop& operator=(Loop&&) = delete;
  ~Loop() { end(); }

  Iteration iteration(int /*number*/) const {
    if (sonde_detail_on()) sonde_detail_iteration_of(reinterpret_cast<uintptr_t>(loop_));
    return {};
  }

  void end() {
    cali_detail_end_loop(loop_);
    loop_ = nullptr;
  }

 private:
  void* loop_;
};

/// An attribute by its name; cali.h says what becomes of its values.
class Annotation {
  template <class Value>
  using IfInteger =
      typename std::enable_if<std::is_integral<Value>::value || std::is_enum<Value>::value>::type;

 public:
  class Guard;
  using AutoScope = Guard;

  Annotation(const char* name, int properties = CALI_ATTR_DEFAULT)
      : name_(name ? name : ""), properties_(properties) {}

  Annotation& begin() { return begin(true); }
  Annotation& begin(bool value) { return put(cali_begin_string, CALI_TYPE_BOOL, text(value)); }
  Annotation& begin(int value) { return put(cali_begin_int, CALI_TYPE_INT, value); }
  Annotation& begin(double value) { return put(cali_begin_double, CALI_TYPE_DOUBLE, value); }
  Annotation& begin(const char* value) { return put(cali_begin_string, CALI_TYPE_STRING, value); }
  Annotation& begin(const std::string& value) { return begin(value.c_str()); }
  template <class Integer, class = IfInteger<Integer>>
  Annotation& begin(Integer value) {
    return put(cali_begin_string, CALI_TYPE_INT, std::to_string(+value).c_str());
  }

  Annotation& set(bool value) { return put(cali_set_string, CALI_TYPE_BOOL, text(value)); }
  Annotation& set(int value) { return put(cali_set_int, CALI_TYPE_INT, value); }
  Annotation& set(double value) { return put(cali_set_double, CALI_TYPE_DOUBLE, value); }
  Annotation& set(const char* value) { return put(cali_set_string, CALI_TYPE_STRING, value); }
  Annotation& set(const std::string& value) { return set(value.c_str()); }
  template <class Integer, class = IfInteger<Integer>>
  Annotation& set(Integer value) {
    return put(cali_set_string, CALI_TYPE_INT, std::to_string(+value).c_str());
  }

  void end() { cali_end_byname(name_.c_str()); }

 private:
  static const char* text(bool value) { return value ? "true" : "false"; }

  /// As in Caliper, only strings make regions.
  template <class Value>
  Annotation& put(void (*function)(cali_id_t, Value), cali_attr_type type, Value value) {
    const int storage = type == CALI_TYPE_STRING ? CALI_ATTR_DEFAULT : CALI_ATTR_ASVALUE;
    function(cali_create_attribute(name_.c_str(), type, properties_ | storage), value);
    return *this;
  }

  std::string name_;
  int properties_;
};

/// Ends the annotation's innermost value. It keeps a copy, since the annotation is often a
/// temporary.
class Annotation::Guard {
 public:
  Guard(Annotation& annotation) : annotation_(annotation) {}
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { annotation_.end(); }

 private:
  Annotation annotation_;
};

}  // namespace cali

#endif
