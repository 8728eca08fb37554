#include "kernelc/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernelc/wording.hpp"

namespace kernelc {
namespace {

constexpr std::size_t most_axes = 4;

/// Whether floats make two whole numbers past 2^24 equal.
bool floats_merge(std::span<const double> values) {
  std::vector<double> large;
  const auto is_large = [](double value) { return std::abs(value) >= 0x1p24 && std::abs(value) <= 0x1p53; };
  std::ranges::copy_if(values, std::back_inserter(large), is_large);
  std::ranges::sort(large);
  const auto merge = [](double a, double b) { return b - a >= 1 && static_cast<float>(a) == static_cast<float>(b); };
  return std::ranges::adjacent_find(large, merge) != large.end();
}

class Splitter {
 public:
  /// The values at one path, one for each index of the axes above it.
  using Items = std::vector<const Constant*>;

  explicit Splitter(Precision precision) : precision_(precision) {}

  /// Gives the field's place. Only a field can have absent values.
  ParameterType::Field add(const Items& items, const Shape& shape) {
    ParameterType::Field place{.parameter = static_cast<int>(columns.size())};
    const auto found = std::ranges::find_if_not(items, is_absent);
    const Kind kind = found == items.end() ? Kind::number : kind_of(**found);
    const auto is_other = [&](const Constant* item) {
      return is_absent(item) ? kind == Kind::array || kind == Kind::object : kind_of(*item) != kind;
    };
    if (std::ranges::any_of(items, is_other))
      return unusable("it has one type in some places, and another or none in others");
    if (kind == Kind::function || kind == Kind::bigint)
      return unusable("it is " + (kind == Kind::bigint     ? "a BigInt"
                                  : (*found)->text.empty() ? "a function"
                                                           : (*found)->text));
    if (kind == Kind::object && (*found)->code != nullptr)
      return unusable("it is an object of a class, and an argument is plain data");
    if (kind == Kind::array) return add_elements(items, shape);
    if (kind == Kind::object) {
      add_object(items, shape);
    } else if (shape.empty()) {
      add_scalar(*items.front());
    } else {
      return add_array(items, shape, kind == Kind::string);
    }
    return place;
  }

  Columns columns;

 private:
  using Kind = Constant::Kind;

  static bool is_absent(const Constant* item) { return item->kind == Kind::null || item->kind == Kind::undefined; }
  static Kind kind_of(const Constant& item) { return item.kind == Kind::boolean ? Kind::number : item.kind; }

  ParameterType::Field unusable(std::string reason) {
    columns.push_back(Column::unusable(std::move(reason)));
    return {.parameter = static_cast<int>(columns.size()) - 1};
  }

  void add_scalar(const Constant& value) {
    Column& column = columns.emplace_back(Column{.number = value.number});
    if (is_absent(&value))
      column.type.kind = value.kind == Kind::null ? ParameterType::Kind::null : ParameterType::Kind::absent;
    if (value.kind == Kind::boolean) column.type.scalar = ScalarType::boolean;
    if (value.kind == Kind::string) column.type.strings = {value.text};
  }

  ParameterType::Field add_elements(const Items& lists, Shape shape) {
    const Constant& first = *lists.front();
    Items elements;
    for (const Constant* list : lists) {
      if (list->items.size() != first.items.size() || list->text != first.text)
        return unusable("its arrays differ in length or in type");
      for (const Constant& element : list->items) elements.push_back(&element);
    }
    shape.push_back(std::ssize(first.items));
    if (shape.size() > most_axes) return unusable(fmt::format("it has more than {} axes", most_axes));
    ParameterType::Field place = add(elements, shape);
    if (!first.text.empty()) columns[place.parameter].type.typed_array = first.text;
    return place;
  }

  void add_object(const Items& objects, const Shape& shape) {
    static const Constant missing{.kind = Kind::undefined};
    const std::size_t own = columns.size();
    columns.push_back({{.kind = ParameterType::Kind::object, .rank = static_cast<int>(shape.size())}});
    std::vector<std::string> keys;
    std::map<std::string_view, Items> fields;
    for (std::size_t i = 0; i < objects.size(); ++i) {
      for (std::size_t k = 0; k < objects[i]->keys.size(); ++k) {
        const auto [field, is_new] = fields.try_emplace(objects[i]->keys[k], objects.size(), &missing);
        if (is_new) keys.emplace_back(field->first);
        field->second[i] = &objects[i]->items[k];
      }
    }
    columns[own].type.has_one_order =
        std::ranges::all_of(objects, [&](const Constant* object) { return object->keys == keys; });
    for (const std::string& key : keys) {
      const Items& values = fields.at(key);
      const auto lacking = std::ranges::count(values, &missing);
      const bool is_ambiguous = lacking > 0 && std::ranges::count(values, Kind::undefined, &Constant::kind) > lacking;
      ParameterType::Field field =
          is_ambiguous ? unusable("it is missing in some objects, and set to undefined in others") : add(values, shape);
      field.key = key;
      field.is_optional = lacking > 0;
      columns[own].type.fields.push_back(std::move(field));
    }
  }

  ParameterType::Field add_array(const Items& items, const Shape& shape, bool has_strings) {
    const bool has_absent = std::ranges::any_of(items, is_absent);
    if (has_absent && columns.empty()) return unusable("it has null among its elements");
    std::set<std::string> tags;
    for (const Constant* item : items) {
      if (item->kind == Kind::string && tags.insert(item->text).second && tags.size() > most_tags)
        return unusable(
            fmt::format("it has more than {} different strings, and a kernel takes strings only as tags", most_tags));
    }
    std::vector<double> values;
    std::vector<bool> booleans;
    const bool has_booleans = std::ranges::count(items, Kind::boolean, &Constant::kind) != 0;
    for (const Constant* item : items) {
      values.push_back(item->kind == Kind::string
                           ? static_cast<double>(std::distance(tags.begin(), tags.find(item->text)))
                           : item->number);
      booleans.push_back(item->kind == Kind::boolean || (has_booleans && is_absent(item)));
    }
    const auto element = has_strings ? Element::u8 : element_for(values, precision_);
    if (!element)
      return unusable("floats cannot tell its numbers apart; subtract an offset, or use " +
                      spell(Setting::double_precision));
    ParameterType::Field place{.parameter = add_numbers(*element, shape, values)};
    Column& column = columns.back();
    column.array->mark_booleans(std::move(booleans));
    column.type.booleans = column.array->booleans();
    column.type.strings.assign(tags.begin(), tags.end());
    if (!has_absent) return place;
    std::ranges::transform(items, values.begin(), [](const Constant* item) {
      return item->kind == Kind::undefined ? 1 : item->kind == Kind::null ? 2 : 0;
    });
    place.absences = add_numbers(Element::u8, shape, values);
    return place;
  }

  int add_numbers(Element element, const Shape& shape, const std::vector<double>& values) {
    HostArray array(element, shape);
    for (std::size_t i = 0; i < values.size(); ++i) array.set(i, values[i]);
    columns.push_back(Column::of(std::move(array)));
    return static_cast<int>(columns.size()) - 1;
  }

  Precision precision_;
};

}  // namespace

Columns columns_of(const Constant& data, Precision precision) {
  Splitter splitter(precision);
  splitter.add({&data}, {});
  return std::move(splitter.columns);
}

Columns other_form_of(Columns columns) {
  columns.erase(columns.begin());
  for (Column& column : columns) column.type.shift_fields(-1);
  return columns;
}

std::optional<Element> element_for(std::span<const double> values, Precision precision) {
  if (precision == Precision::double_) return Element::f64;
  const auto is_whole = [](double value) { return holds(Element::i53, value); };
  const auto is_kept = [](double value) { return !(std::abs(value) <= 0x1p53) || static_cast<float>(value) == value; };
  if (!std::ranges::all_of(values, is_whole) || std::ranges::all_of(values, is_kept))
    return floats_merge(values) ? std::nullopt : std::optional(Element::f32);
  const auto is_no_integer = [](double value) { return std::isnan(value) || (value == 0 && std::signbit(value)); };
  if (std::ranges::any_of(values, is_no_integer)) return Element::i53;
  return narrowest_whole_element(std::ranges::min(values), std::ranges::max(values));
}

}  // namespace kernelc
