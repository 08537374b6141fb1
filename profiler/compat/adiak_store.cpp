#include "compat/adiak_store.hpp"

#include <adiak_tool.h>

#include <cmath>
#include <map>
#include <memory>
#include <span>

#include "compat/notices.hpp"
#include "support/numbers.hpp"

namespace sonde::compat {
namespace {

using support::number_in;

/// Empty for a scalar. As Caliper writes them: the opening, the separator and the closing.
std::string_view marks_of(adiak_type_t type) {
  if (type == adiak_list) return "{,}";
  if (type == adiak_set) return "[,]";
  if (type == adiak_tuple) return "(,)";
  return type == adiak_range ? " - " : "";
}

const Item& take_first(std::span<const Item>& items) {
  const Item& first = items.front();
  items = items.subspan(1);
  return first;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own type
std::string take_text(std::span<const Item>& items) {
  const Item& item = take_first(items);
  const std::string_view marks = marks_of(item.type);
  if (marks.empty()) return item.text;
  std::string text;
  for (int index = 0; index < item.count; ++index)
    text.append(index > 0 ? 1 : 0, marks[1]) += take_text(items);
  return item.type == adiak_range ? text : marks[0] + text + marks[2];
}

adiak_numerical_t scale_of(adiak_type_t type) {
  if (type == adiak_date || type == adiak_timeval) return adiak_interval;
  if (type == adiak_version || type == adiak_string) return adiak_ordinal;
  const bool is_number = type <= adiak_double || type == adiak_longlong || type == adiak_ulonglong;
  return is_number ? adiak_rational : adiak_categorical;
}

/// A value in the shape that tools read. Each item of a container has a type of its own.
struct Value {
  // NOLINTNEXTLINE(misc-no-recursion)
  explicit Value(std::span<const Item>& items) {
    const Item& item = take_first(items);
    type.dtype = item.type;
    type.numerical = scale_of(item.type);
    if (marks_of(item.type).empty()) {
      set_scalar(item);
      return;
    }
    for (int index = 0; index < item.count; ++index) {
      std::unique_ptr<Value> made(new Value(items));
      Value& part = *parts.emplace_back(std::move(made));
      part_types.push_back(&part.type);
      part_values.push_back(part.value);
    }
    if (parts.empty()) part_types.push_back(&no_type);
    type.num_elements = item.count;
    type.num_subtypes = item.type == adiak_tuple ? item.count : 1;
    type.subtype = part_types.data();
    value.v_subval = part_values.data();
  }
  Value(const Value&) = delete;

  void set_scalar(const Item& item) {
    text = item.text;
    const auto whole = static_cast<long long>(
        number_in<unsigned long long>(text).value_or(number_in<long long>(text).value_or(0)));
    double real = 0;
    std::from_chars(text.data(), text.data() + text.size(), real);
    if (item.type == adiak_int || item.type == adiak_uint) {
      value.v_int = static_cast<int>(whole);
    } else if (item.type == adiak_double) {
      value.v_double = real;
    } else if (item.type == adiak_timeval) {
      const long long microseconds = std::llround(real * 1e6);
      time = {microseconds / 1'000'000, microseconds % 1'000'000};
      value.v_ptr = &time;
    } else if (type.numerical == adiak_rational || item.type == adiak_date) {
      value.v_longlong = whole;
    } else {
      value.v_ptr = text.data();
    }
  }

  adiak_datatype_t type{};
  adiak_value_t value{};
  std::string text;
  timeval time{};
  adiak_datatype_t no_type{};
  std::vector<std::unique_ptr<Value>> parts;
  std::vector<adiak_datatype_t*> part_types;
  std::vector<adiak_value_t> part_values;
};

struct Record {
  Record(Label its_label, std::span<const Item> items)
      : label(std::move(its_label)), content(items) {}

  [[nodiscard]] bool is_of(int category) const {
    return category == adiak_category_all || category == label.category;
  }

  void show_to(adiak_nameval_cb_t visit, void* context) {
    visit(label.name.c_str(), label.category, label.subcategory.c_str(), &content.value,
          &content.type, context);
  }

  Label label;
  Value content;
};

struct Tool {
  int category;
  adiak_nameval_cb_t visit;
  bool is_on_all_ranks;
  void* context;
};

struct Store {
  static Store& get() {
    static auto* const store = new Store;  // outlives the host's destructors
    return *store;
  }

  std::mutex mutex;  ///< guards the other members, for all threads
  std::map<std::string, std::shared_ptr<Record>, std::less<>> records;
  std::vector<Tool> tools;
};

}  // namespace

void remember(const Label& label, const Items& value) {
  const auto record = std::make_shared<Record>(label, value);
  std::unique_lock lock(Store::get().mutex);
  Store::get().records[label.name] = record;
  const std::vector<Tool> tools = Store::get().tools;
  lock.unlock();  // a tool may set values
  for (const Tool& tool : tools) {
    if (record->is_of(tool.category) && (tool.is_on_all_ranks || is_first_rank))
      record->show_to(tool.visit, tool.context);
  }
}

void publish(const Label& label, const Items& value) {
  std::span<const Item> items = value;
  sonde_set_metadata(label.name.c_str(), take_text(items).c_str());
  remember(label, value);
}

}  // namespace sonde::compat

using namespace sonde::compat;

int adiak_detail_set(const char* name, int category, const char* subcategory,
                     const adiak_detail_item* items, size_t count) {
  int status = -1;
  guarded([&] {
    Items value;
    for (const adiak_detail_item& item : std::span(items, count))
      value.push_back({item.type, item.text, item.count});
    publish({text_of(name), category, text_of(subcategory)}, value);
    status = 0;
  });
  return status;
}

int adiak_clean(void) {
  guarded([] {
    const std::scoped_lock lock(Store::get().mutex);
    Store::get().records.clear();
    Store::get().tools.clear();
  });
  return 0;
}

void adiak_list_namevals(int /*version*/, int category, adiak_nameval_cb_t visit, void* context) {
  std::vector<std::shared_ptr<Record>> listed;  // `visit` may set values
  guarded([&] {
    const std::scoped_lock lock(Store::get().mutex);
    for (const auto& [name, record] : Store::get().records) {
      if (record->is_of(category)) listed.push_back(record);
    }
  });
  for (const auto& record : listed) record->show_to(visit, context);
}

void adiak_register_cb(int /*version*/, int category, adiak_nameval_cb_t visit, int on_all_ranks,
                       void* context) {
  guarded([&] {
    const std::scoped_lock lock(Store::get().mutex);
    if (visit != nullptr)
      Store::get().tools.push_back({category, visit, on_all_ranks != 0, context});
  });
}

int adiak_get_nameval(const char* name, adiak_datatype_t** type, adiak_value_t** value,
                      int* category, const char** subcategory) {
  int status = -1;
  guarded([&] {
    const std::scoped_lock lock(Store::get().mutex);
    const auto found = Store::get().records.find(text_of(name));
    if (found == Store::get().records.end()) return;
    Record& record = *found->second;
    if (type != nullptr) *type = &record.content.type;
    if (value != nullptr) *value = &record.content.value;
    if (category != nullptr) *category = record.label.category;
    if (subcategory != nullptr) *subcategory = record.label.subcategory.c_str();
    status = 0;
  });
  return status;
}

int adiak_num_subvals(adiak_datatype_t* type) { return type->num_elements; }

int adiak_get_subval(adiak_datatype_t* type, adiak_value_t* value, int index,
                     adiak_datatype_t** item_type, adiak_value_t* item) {
  const bool is_there = index >= 0 && index < type->num_elements;
  *item_type = is_there ? type->subtype[index] : nullptr;
  *item = is_there ? value->v_subval[index] : adiak_value_t{};
  return is_there ? 0 : -1;
}
