// adiak_namevalue: from a type string and C data to items.
#include <adiak.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "compat/adiak_store.hpp"
#include "compat/notices.hpp"

namespace {

using namespace sonde::compat;

template <class Value>
std::string text_of_value(Value value) {
  if constexpr (std::is_same_v<Value, const char*>) {
    return text_of(value);
  } else if constexpr (std::is_same_v<Value, const timeval*>) {
    if (value == nullptr) return "";
    return fmt::format("{}", (double(value->tv_sec) * 1e6 + double(value->tv_usec)) / 1e6);
  } else {
    return fmt::format("{}", +value);
  }
}

struct Scalar {
  adiak_type_t type;
  std::array<std::string_view, 3> codes;  ///< the unused ones are empty
  std::size_t size;
  std::string (*in_memory)(const char* address);
  std::string (*as_argument)(std::va_list* arguments);
};

template <class Value, class Promoted = Value>
constexpr Scalar scalar(adiak_type_t type, auto... codes) {
  const auto in_memory = [](const char* address) {
    std::array<Value, 1> value;
    std::memcpy(&value, address, sizeof value);
    return text_of_value(value[0]);
  };
  const auto as_argument = [](std::va_list* arguments) {
    return text_of_value(static_cast<Value>(va_arg(*arguments, Promoted)));
  };
  return {type, {codes...}, sizeof(std::array<Value, 1>), in_memory, as_argument};
}

/// A code follows a '%'. It comes here before any code that it starts with.
constexpr std::array scalars{
    scalar<std::int8_t, int>(adiak_int, "i8"),
    scalar<std::int16_t, int>(adiak_int, "i16"),
    scalar<std::int64_t>(adiak_longlong, "i64"),
    scalar<int>(adiak_int, "i32", "i", "d"),
    scalar<std::uint8_t, int>(adiak_uint, "u8"),
    scalar<std::uint16_t, int>(adiak_uint, "u16"),
    scalar<std::uint64_t>(adiak_ulonglong, "u64"),
    scalar<unsigned>(adiak_uint, "u32", "u"),
    scalar<float, double>(adiak_double, "f32"),
    scalar<double>(adiak_double, "f64", "f", "lf"),
    scalar<long long>(adiak_longlong, "lld"),
    scalar<unsigned long long>(adiak_ulonglong, "llu"),
    scalar<long>(adiak_long, "ld"),
    scalar<unsigned long>(adiak_ulong, "lu"),
    scalar<long>(adiak_date, "D"),
    scalar<const timeval*>(adiak_timeval, "t"),
    scalar<const char*>(adiak_string, "s"),
    scalar<const char*>(adiak_version, "v"),
    scalar<const char*>(adiak_catstring, "r"),
    scalar<const char*>(adiak_path, "p"),
    scalar<const char*>(adiak_jsonstring, "j"),
};

/// A scalar, or a container that is laid out as a C array or struct.
struct Type {
  const Scalar* scalar = nullptr;
  std::string_view brackets;
  std::vector<Type> parts;
  std::size_t count = 1;   ///< how often the parts repeat
  std::size_t offset = 0;  ///< in the container
  std::size_t stride = 0;
  std::size_t alignment = 1;
};

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// An ampersand asks that the data not be copied, which it always is.
void skip_filler(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" &"), text.size()));
}

bool take(std::string_view& text, char wanted) {
  skip_filler(text);
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

const Scalar* take_scalar(std::string_view& text) {
  if (!take(text, '%')) return nullptr;
  for (const Scalar& one : scalars) {
    for (const std::string_view code : one.codes) {
      if (code.empty() || !text.starts_with(code)) continue;
      text.remove_prefix(code.size());
      return &one;
    }
  }
  throw std::invalid_argument("Sonde does not know that type");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own type
Type take_type(std::string_view& text, std::va_list* sizes) {
  Type type;
  type.scalar = take_scalar(text);
  if (type.scalar != nullptr) {
    type.stride = type.alignment = type.scalar->size;
    return type;
  }
  for (const std::string_view brackets : {"{}", "[]", "()", "<>"}) {
    if (type.brackets.empty() && take(text, brackets[0])) type.brackets = brackets;
  }
  if (type.brackets.empty()) throw std::invalid_argument("Sonde does not know that type");
  const bool is_tuple = type.brackets == "()";
  const int size = type.brackets == "<>" ? 2 : va_arg(*sizes, int);
  do {
    Type& part = type.parts.emplace_back(take_type(text, sizes));
    part.offset = round_up(type.stride, part.alignment);
    type.stride = part.offset + part.count * part.stride;
    type.alignment = std::max(type.alignment, part.alignment);
  } while (is_tuple && take(text, ','));
  if (!take(text, type.brackets[1])) throw std::invalid_argument("a bracket is not closed");
  if (size < 0 || (is_tuple && size != std::ssize(type.parts)))
    throw std::invalid_argument("a size does not suit it");
  type.stride = round_up(type.stride, type.alignment);
  type.count = is_tuple ? 1 : size;
  return type;
}

// NOLINTNEXTLINE(misc-no-recursion)
void add_items_at(const char* address, const Type& type, Items& items) {
  if (type.scalar != nullptr)
    return items.push_back({type.scalar->type, type.scalar->in_memory(address)});
  if (address == nullptr && type.count > 0) throw std::invalid_argument("its address is null");
  const adiak_type_t container = type.brackets == "{}"   ? adiak_list
                                 : type.brackets == "[]" ? adiak_set
                                 : type.brackets == "()" ? adiak_tuple
                                                         : adiak_range;
  items.push_back({container, "", static_cast<int>(type.count * type.parts.size())});
  for (std::size_t index = 0; index < type.count; ++index) {
    for (const Type& part : type.parts)
      add_items_at(address + index * type.stride + part.offset, part, items);
  }
}

Items items_of_arguments(std::string_view type, std::va_list* arguments) {
  const auto expect_end = [&] {
    skip_filler(type);
    if (!type.empty()) throw std::invalid_argument("more follows the type");
  };
  if (const Scalar* one = take_scalar(type)) {
    expect_end();
    return {{one->type, one->as_argument(arguments)}};
  }
  const char* address = va_arg(*arguments, const char*);
  const Type container = take_type(type, arguments);
  expect_end();
  Items items;
  add_items_at(address, container, items);
  return items;
}

}  // namespace

int adiak_namevalue(const char* name, int category, const char* subcategory, const char* type,
                    ...) {
  std::va_list arguments;
  va_start(arguments, type);
  int status = -1;
  guarded([&] {
    try {
      publish({text_of(name), category, text_of(subcategory)},
              items_of_arguments(text_of(type), &arguments));
      status = 0;
    } catch (const std::invalid_argument& error) {
      notice("Adiak value '{}' of type '{}' is not recorded: {}", text_of(name), text_of(type),
             error.what());
    }
  });
  va_end(arguments);
  return status;
}

adiak_detail_text adiak_detail_real(double value, int is_float) {
  adiak_detail_text text{};
  constexpr std::size_t room = sizeof text.characters - 1;
  if (is_float != 0) {
    fmt::format_to_n(text.characters, room, "{}", static_cast<float>(value));
  } else {
    fmt::format_to_n(text.characters, room, "{}", value);
  }
  return text;
}
