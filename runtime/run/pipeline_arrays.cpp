#include "run/pipeline_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "arrays/operations.hpp"
#include "arrays/queued.hpp"
#include "arrays/rows.hpp"
#include "kernelc/columns.hpp"
#include "kernelc/wording.hpp"
#include "run/number_table.hpp"

namespace kernelc::runtime {

namespace {

using Handle = PipelineValue::Handle;

/// A wait costs more than so many elements do, and a pipeline that reads one often goes on to its neighbours.
constexpr std::int64_t page_elements = 4096;
constexpr std::size_t max_pages = 32;

Array array_behind(const Handle& handle) { return Access::array(std::static_pointer_cast<ArrayState>(handle.array)); }

DeviceArray& object_behind(const Handle& handle) { return *static_cast<ArrayState*>(handle.array.get())->object; }

Row row_behind(const Handle& handle) { return {array_behind(handle), handle.indices}; }

/// The row or the element at some indices of a whole array.
Handle part_at(const Handle& whole, const Shape& indices) {
  return {whole.array, {whole.shape.begin() + std::ssize(indices), whole.shape.end()}, indices};
}

bool share_elements(const Handle& a, const Handle& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a.indices, b.indices);
  return a.array == b.array && (in_a == a.indices.end() || in_b == b.indices.end());
}

}  // namespace

/// An array of no axes, such as a sum, is read as `a[0]`.
Handle PipelineArrays::handle_of(const Array& array) {
  return {Access::state(array), array.shape().empty() ? Shape{1} : array.shape()};
}

/// `argument` is `whole`, or one of its parts.
PipelineValue PipelineArrays::value_of(const Argument& argument, const Argument& whole, const std::string& name) {
  const ParameterType& type = argument.type();
  if (type.kind == ParameterType::Kind::object && type.rank == 0) {
    PipelineValue::Fields fields;
    for (const ParameterType::Field& field : type.fields) {
      if (field.absences)
        throw ArgumentError(
            fmt::format("a pipeline cannot take '{}.{}', which has null among its elements", name, field.key));
      fields.push_back({field.key, value_of(whole.parts().at(field.parameter), whole, name)});
    }
    return {std::move(fields)};
  }
  if (type.kind == ParameterType::Kind::object || type.kind == ParameterType::Kind::unusable || argument.array())
    return {data_of(argument, whole, name)};
  if (!type.strings.empty()) return {Constant::string(type.strings.front())};
  if (type.kind == ParameterType::Kind::null || is_absent(&argument))
    return {Constant{.kind = is_absent(&argument) ? Constant::Kind::undefined : Constant::Kind::null}};
  Constant list{.kind = Constant::Kind::array};
  for (const double value : argument.values())
    list.items.push_back(type.scalar == ScalarType::boolean ? Constant::of(value != 0) : Constant::of(value));
  return {type.kind == ParameterType::Kind::vector ? list : list.items.front()};
}

Handle PipelineArrays::data_of(const Argument& argument, const Argument& whole, const std::string& name) {
  if (argument.array()) {
    Access::on_device(argument.array(), *kernel_.device(), name);
    callers_arrays_.insert(Access::state(argument.array()));
    if (!argument.type().header.columns.empty()) names_[Access::state(argument.array())] = {argument};
  }
  if (const std::optional<int> other = argument.type().other_form)
    two_forms_[Access::state(argument.array())] = {name, whole.part(argument),
                                                   data_of(whole.parts().at(*other), whole, name)};
  if (argument.array() && argument.type().strings.empty()) return handle_of(argument.array());
  const auto data = std::make_shared<Data>(Data{whole.part(argument), {}});
  for (const ParameterType::Field& field : argument.type().fields) {
    data->columns.push_back({field.key, data_of(whole.parts().at(field.parameter), whole, name),
                             field.absences ? whole.parts().at(*field.absences).array() : Array()});
  }
  data_.emplace(data, data.get());
  return {data, data->argument.shape()};
}

Argument PipelineArrays::argument_of(PipelineValue& value, const std::string& name, std::vector<Passed>& passed) {
  const auto pass = [&] { return passed.emplace_back(Passed{array_of(value, name), &value}).array; };
  if (const auto* handle = std::get_if<Handle>(&value.value)) {
    if (is_data(*handle) || handle->shape.empty()) return argument_of_data(*handle, name);
    const Array array = pass();
    const auto both = two_forms_.find(Access::state(array));
    if (both != two_forms_.end()) return both->second.argument;
    const std::optional<Names> names = names_for(*handle);
    if (!names) return array;
    return names->is_row ? Argument(array).as_row_of(names->table) : Argument(array).in_place_of(names->table);
  }
  if (const auto* constant = std::get_if<Constant>(&value.value)) {
    if (constant->kind == Constant::Kind::boolean) return constant->number != 0;
    if (constant->kind == Constant::Kind::number) return Argument::number(constant->number);
    if (NumberTable::of(*constant)) return Argument(pass()).as_typed_array(constant->text);
    return device_.upload_data(*constant, kernel_.options().precision);
  }
  // A list of whole arrays is passed like an object, which copies none of them.
  const auto is_row = [](const Handle& handle) { return !handle.indices.empty(); };
  if (const std::vector<Handle> rows = rows_in(value); std::ranges::any_of(rows, is_row)) {
    const std::optional<Names> names = names_for(rows.front());
    return names && names->is_row ? Argument(pass()).in_place_of(names->table) : pass();
  }
  Argument::Fields fields;
  for (auto& [key, field] : std::get<PipelineValue::Fields>(value.value))
    fields.emplace_back(key, argument_of(field, name, passed));
  return Argument::object(fields);
}

/// An array of objects is passed as it came. One of its objects is read, and passed as a copy.
Argument PipelineArrays::argument_of_data(const Handle& handle, const std::string& name) {
  if (is_data(handle) && handle.indices.empty()) return data_.at(handle.array)->argument;
  if (!handle.shape.empty())
    throw ArgumentError(fmt::format("'{}' is a row of objects or strings; pass the whole array and an index", name));
  PipelineValue element = read(handle);
  std::vector<Passed> copies;  // A kernel cannot change a field.
  return argument_of(element, name, copies);
}

Array PipelineArrays::array_of(const PipelineValue& value, const std::string& name) {
  if (const auto* constant = std::get_if<Constant>(&value.value)) return device_.upload(host_array(*constant, name));
  if (const auto* handle = std::get_if<Handle>(&value.value); handle != nullptr && !is_data(*handle))
    return array_behind(handle->indices.empty() ? *handle : copy(*handle));
  std::vector<Row> rows;
  for (const Handle& row : rows_in(value)) rows.push_back(to_be_copied(row));
  if (!rows.empty()) return stack(rows);
  throw ArgumentError(fmt::format("'{}' needs an array of numbers, whose rows have one length and one type", name));
}

HostArray PipelineArrays::host_array(const Constant& constant, const std::string& name) const {
  const std::optional<NumberTable> table = NumberTable::of(constant);
  if (!table) throw ArgumentError(fmt::format("'{}' needs an array of numbers, whose rows have one length", name));
  if (table->element() != Element::f64) return table->as(table->element());
  if (const auto element = element_for(table->values, kernel_.options().precision)) return table->as(*element);
  throw ArgumentError(fmt::format(
      "'{}' is given numbers that floats cannot tell apart; keep the whole numbers in an array of their own, "
      "or use {}",
      name, spell(Setting::double_precision)));
}

/// The items of a list, if all are arrays on the device of one shape and type. Otherwise there are none.
std::vector<Handle> PipelineArrays::rows_in(const PipelineValue& list) const {
  const auto* fields = std::get_if<PipelineValue::Fields>(&list.value);
  std::vector<Handle> rows;
  for (std::size_t i = 0; fields != nullptr && i < fields->size(); ++i) {
    const auto* row = std::get_if<Handle>(&(*fields)[i].value.value);
    if (row == nullptr || is_data(*row) || row->shape.empty() || (*fields)[i].key != std::to_string(i)) return {};
    rows.push_back(*row);
    if (row->shape != rows[0].shape || object_behind(*row).element != object_behind(rows[0]).element) return {};
  }
  return rows;
}

Handle PipelineArrays::copy(const Handle& part) {
  if (is_data(part)) return part;
  Handle copy = handle_of(copy_of(to_be_copied(part)));
  if (auto names = names_for(part)) names_[copy.array] = std::move(*names);
  return copy;
}

std::optional<PipelineArrays::Names> PipelineArrays::names_for(const Handle& part) const {
  const auto found = names_.find(part.array);
  if (found == names_.end()) return std::nullopt;
  return Names{found->second.table, found->second.is_row || !part.indices.empty()};
}

Row PipelineArrays::to_be_copied(const Handle& part) {
  fuser_.flush_for(array_behind(part));
  if (purpose_ == Run::Purpose::rehearsal) are_true_ = false;
  return row_behind(part);
}

std::optional<Element> PipelineArrays::open_type_of(const PipelineValue& value) const {
  const auto* handle = std::get_if<Handle>(&value.value);
  if (handle == nullptr || is_data(*handle) || callers_arrays_.contains(handle->array)) return std::nullopt;
  const DeviceArray& array = object_behind(*handle);
  const bool is_whole = info(array.element).is_integer || array.element == Element::i53;
  return array.is_plain && is_whole && array.count() > 0 ? std::optional(array.element) : std::nullopt;
}

void PipelineArrays::try_to_retype(const PipelineValue& value, Element element) {
  const Array array = array_behind(std::get<Handle>(value.value));
  fuser_.flush();  // The runs that it holds back were checked with the old type.
  if (purpose_ == Run::Purpose::rehearsal) throw EndOfRehearsal{};
  const double most = std::exp2(element == Element::f32 ? FLT_MANT_DIG : element == Element::i32 ? 31 : DBL_MANT_DIG);
  if (number_at(array.min(), {}) > -most && number_at(array.max(), {}) < most) retype(array, element);
}

void PipelineArrays::check_change(const Passed& changed, const std::vector<Passed>& passed,
                                  const std::string& name) const {
  if (const auto* constant = std::get_if<Constant>(&changed.origin->value)) {
    const Element held = changed.array.element();
    const NumberTable table = NumberTable::of(*constant).value();
    if (table.row_elements.size() > 1)
      throw ArgumentError(fmt::format("the kernel changes '{}', whose rows are arrays of different types", name));
    if (table.element() != Element::f64 || held == Element::f32 || held == Element::f64) return;
    throw ArgumentError(
        fmt::format("the kernel changes '{}', whose whole numbers are too large for floats; make it an Int32Array or a "
                    "Uint32Array, or use {}",
                    name, spell(Setting::double_precision)));
  }
  // With a copy, the kernel would not see what it writes through the other name.
  const auto handles_in = [&](const Passed& each) {
    const auto* handle = std::get_if<Handle>(&each.origin->value);
    return handle != nullptr ? std::vector{*handle} : rows_in(*each.origin);
  };
  std::vector<Handle> all;
  for (const Passed& each : passed) std::ranges::move(handles_in(each), std::back_inserter(all));
  for (const Handle& part : handles_in(changed)) {
    check_has_one_form(part);
    if (std::ranges::count_if(all, [&](const Handle& other) { return share_elements(part, other); }) > 1)
      throw ArgumentError(fmt::format("the kernel changes '{}', and is given those elements twice; pass a copy", name));
  }
}

void PipelineArrays::check_has_one_form(const Handle& part) const {
  const auto both = two_forms_.find(part.array);
  if (both == two_forms_.end()) return;
  throw ArgumentError(fmt::format(
      "a pipeline cannot change '{0}', which is a table with a header or a grey picture; change {0}.clone()",
      both->second.name));
}

void PipelineArrays::note_write() {
  pages_.clear();
  if (purpose_ == Run::Purpose::rehearsal) are_true_ = false;
}

void PipelineArrays::take_change(const Passed& changed) {
  // The pipeline's own arrays live on the host, where it may read them, so it waits for what a kernel changes there.
  if (auto* constant = std::get_if<Constant>(&changed.origin->value)) {
    if (purpose_ == Run::Purpose::rehearsal) throw EndOfRehearsal{};
    const HostArray before = NumberTable::of(*constant)->as(changed.array.element());
    return NumberTable::take_changes(*constant, before, changed.array.download());
  }
  if (purpose_ == Run::Purpose::rehearsal) return;
  if (const auto* row = std::get_if<Handle>(&changed.origin->value); row != nullptr && !row->indices.empty())
    copy_row({changed.array}, row_behind(*row));
  const std::vector<Handle> rows = rows_in(*changed.origin);
  for (std::int64_t i = 0; i < std::ssize(rows); ++i) copy_row({changed.array, {i}}, row_behind(rows[i]));
}

PipelineValue PipelineArrays::read(const Handle& element) {
  if (!is_data(element)) {
    const Booleans booleans = object_behind(element).booleans();
    const double number = number_at(array_behind(element), element.indices);
    if (booleans == Booleans::some && (number == 0 || number == 1))
      throw ArgumentError("this array mixes booleans with numbers, and the device cannot tell them from 0 and 1");
    return {booleans == Booleans::all ? Constant::of(number != 0) : Constant::of(number)};
  }
  const auto& [argument, columns] = *data_.at(element.array);
  const std::vector<std::string>& strings = argument.type().strings;
  if (argument.type().kind == ParameterType::Kind::unusable)
    throw ArgumentError("this value cannot be read: " + strings.front());
  if (argument.array())
    return {Constant::string(strings.at(static_cast<std::size_t>(number_at(argument.array(), element.indices))))};
  PipelineValue::Fields fields;
  for (const auto& [key, values, absences] : columns) {
    if (absences && absences.shape().size() > element.indices.size())
      throw ArgumentError(fmt::format("a pipeline cannot read '{}', which has null among its elements", key));
    if (const double absence = absences ? number_at(absences, element.indices) : 0; absence != 0) {
      fields.push_back({key, {Constant{.kind = absence == 1 ? Constant::Kind::undefined : Constant::Kind::null}}});
    } else {
      fields.push_back({key, {values.shape.empty() ? values : part_at(values, element.indices)}});
    }
  }
  return {std::move(fields)};
}

std::optional<Handle> PipelineArrays::cell(const Handle& row, const std::string& column) const {
  const auto both = two_forms_.find(row.array);
  const auto data = data_.find(both != two_forms_.end() ? both->second.other.array : row.array);
  if (data == data_.end()) return cell_in_place(row, column);
  const auto& [table, columns] = *data->second;
  if (!table.type().is_table || table.type().rank != std::ssize(row.indices)) return std::nullopt;
  const auto found = std::ranges::find(columns, column, &Data::Column::key);
  if (found != columns.end()) return found->values.shape.empty() ? found->values : part_at(found->values, row.indices);
  if (column == "length" && !row.shape.empty()) return std::nullopt;
  const std::vector<std::string> names = table.type().keys();
  throw ArgumentError(
      fmt::format("this table has no column '{}'; its columns are '{}'", column, fmt::join(names, "', '")));
}

/// Where a table has only positions, a name stands for its column's.
std::optional<Handle> PipelineArrays::cell_in_place(const Handle& row, const std::string& column) const {
  const std::optional<Names> names = names_for(row);
  if (!names) return std::nullopt;
  const auto& columns = names->table.type().header.columns;
  const auto found = std::ranges::find(columns, column, &TableHeader::Column::name);
  if (found == columns.end() || !found->is_number || row.shape != Shape{std::ssize(columns)}) return std::nullopt;
  Handle cell{row.array, {}, row.indices};
  cell.indices.push_back(found - columns.begin());
  return cell;
}

double PipelineArrays::number_at(const Array& array, const Shape& indices) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < array.shape().size(); ++axis)
    position = position * array.shape()[axis] + indices[axis];
  const std::int64_t first = position / page_elements * page_elements;
  const auto has_it = [&](const Page& page) {
    return page.first == first && page.array.lock() == Access::state(array);
  };
  auto page = std::ranges::find_if(pages_, has_it);
  if (page == pages_.end()) {
    std::erase_if(pages_, [](const Page& old) { return old.array.expired(); });
    if (pages_.size() == max_pages) pages_.pop_back();
    const std::int64_t count = std::min(page_elements, static_cast<std::int64_t>(array.size()) - first);
    pages_.push_front({Access::state(array), first, download(array, first, count)});
    page = pages_.begin();
  }
  return page->values.get(static_cast<std::size_t>(position - first));
}

/// The runs that the array does not depend on go out behind its copy, so the device has work while the host wakes.
HostArray PipelineArrays::download(const Array& array, std::int64_t first, std::int64_t count) {
  if (purpose_ == Run::Purpose::rehearsal) {
    fuser_.flush();
    throw EndOfRehearsal{};
  }
  HostArray values(array.element(), {count});
  const std::span<std::byte> bytes = values.bytes();
  DeviceArray* from = Access::state(array)->object;
  if (array.is_split()) {
    wait_for_download(*kernel_.device(), *from, Slice::flat(first, count), HostRows::of(bytes));
    return values;
  }
  const Remote<std::shared_ptr<Readback>> readback(kernel_.device());
  const auto start = [from, started = readback.object, offset = first * info(from->element).bytes,
                      size = round_up(bytes.size(), word_bytes)](Engine& engine) {
    if (!*started) *started = engine.driver->read(engine.buffer_of(*from), offset, size);
  };
  fuser_.flush_for(array);
  kernel_.device()->post([start](Engine& engine) { engine.attempt({}, [&] { start(engine); }); });
  fuser_.flush();
  kernel_.device()->call([&](Engine& engine) {
    engine.driver->flush();
    engine.faults.check(from->taint);
    start(engine);
    std::memcpy(bytes.data(), (*readback.object)->wait().data(), bytes.size());
  });
  return values;
}

void PipelineArrays::fill(const Handle& part, double value) {
  if (is_data(part)) throw ArgumentError("this array holds objects or strings, so no number can be written to it");
  check_has_one_form(part);
  fuser_.flush();
  note_write();
  if (purpose_ != Run::Purpose::rehearsal) fill_row(row_behind(part), value);
}

}  // namespace kernelc::runtime
