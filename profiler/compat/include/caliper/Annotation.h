/* Caliper's annotation classes. Empty in C. */
#include <caliper/cali.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_ANNOTATION_H)
#define SONDE_CALI_ANNOTATION_H

#include <caliper/common/Variant.h>

#include <map>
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

  /// The attribute's own metadata is not kept.
  using MetadataListType = std::map<const char*, Variant>;
  Annotation(const char* name, const MetadataListType& /*metadata*/,
             int properties = CALI_ATTR_DEFAULT)
      : Annotation(name, properties) {}

  Annotation& begin() { return begin(true); }
  Annotation& begin(const Variant& value) { return put(value, false); }
  Annotation& begin(const char* value) { return begin(Variant(value)); }
  Annotation& begin(const std::string& value) { return begin(value.c_str()); }
  Annotation& begin(bool value) { return begin(Variant(value)); }
  Annotation& begin(int value) { return begin(Variant(value)); }
  Annotation& begin(double value) { return begin(Variant(value)); }
  Annotation& begin(cali_attr_type type, const void* data, uint64_t size) {
    return begin(Variant(type, data, size));
  }
  template <class Integer, class = IfInteger<Integer>>
  Annotation& begin(Integer value) {
    return begin(Variant(+value));
  }

  Annotation& set(const Variant& value) { return put(value, true); }
  Annotation& set(const char* value) { return set(Variant(value)); }
  Annotation& set(const std::string& value) { return set(value.c_str()); }
  Annotation& set(bool value) { return set(Variant(value)); }
  Annotation& set(int value) { return set(Variant(value)); }
  Annotation& set(double value) { return set(Variant(value)); }
  Annotation& set(cali_attr_type type, const void* data, uint64_t size) {
    return set(Variant(type, data, size));
  }
  template <class Integer, class = IfInteger<Integer>>
  Annotation& set(Integer value) {
    return set(Variant(+value));
  }

  void end() { cali_end_byname(name_.c_str()); }

 private:
  /// As in Caliper, only strings make regions.
  Annotation& put(const Variant& value, bool replaces) {
    const int storage = value.type() == CALI_TYPE_STRING ? CALI_ATTR_DEFAULT : CALI_ATTR_ASVALUE;
    cali_detail_put(cali_create_attribute(name_.c_str(), value.type(), properties_ | storage),
                    value.c_variant(), replaces);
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
