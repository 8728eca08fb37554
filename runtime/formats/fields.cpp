// Named columns and arrays, which tables, record arrays and archives share. A file often holds more than a kernel
// reads, such as names and dates, so what is wrong with one field must not keep it from the others.
#include "codecs.hpp"

namespace kernelc::formats {
namespace {

void append_columns(Columns& whole, Columns parts) {
  const int first = static_cast<int>(whole.size());
  for (Column& part : parts) whole.emplace_back(std::move(part)).type.shift_fields(first);
}

}  // namespace

Columns defer_faults(std::string_view contents, const std::string& name, ReadOptions options,
                     const std::function<Columns(const Source&)>& read) {
  std::vector<std::string> caveats;
  options.warn = [&](const Diagnostic& warning) {
    caveats.push_back(warning.help.empty() ? warning.message : warning.message + "; " + warning.help);
  };
  try {
    Columns columns = read(Source(contents, name, std::move(options)));
    columns.front().type.caveats = std::move(caveats);
    return columns;
  } catch (const Error& error) {
    return {Column::unusable(error.what())};
  }
}

ReadOptions options_of_field(const Source& source, const std::string& key) {
  return source.options().of_field ? source.options().of_field(key) : source.options();
}

Columns new_object(int rank) { return {{{.kind = ParameterType::Kind::object, .rank = rank, .is_table = true}}}; }

void add_field(Columns& object, const std::string& key, Columns field) {
  auto& fields = object.front().type.fields;
  if (const auto twin = std::ranges::find(fields, key, &ParameterType::Field::key); twin != fields.end()) {
    object.at(twin->parameter) = Column::unusable("the file has that name twice\nhelp: rename one of the two");
    return;
  }
  if (Column& first = field.front(); first.array && first.array->shape().size() > 4) {
    first = Column::unusable("it has more than 4 axes");
  } else if (first.array && first.array->shape().empty()) {
    // With no axes, it is a scalar.
    const ScalarType scalar = first.array->is_boolean(0) ? ScalarType::boolean : ScalarType::real;
    first = {{.scalar = scalar, .strings = first.type.strings}, std::nullopt, first.array->get(0)};
  }
  fields.push_back({key, static_cast<int>(object.size())});
  append_columns(object, std::move(field));
}

Columns with_other_form(Column array, Columns other) {
  array.type.other_form = 1;
  Columns both{std::move(array)};
  append_columns(both, std::move(other));
  return both;
}

void Tags::add(const std::string& text) {
  if (codes_.size() <= most_tags) cells_.push_back(codes_.try_emplace(text, codes_.size()).first->second);
}

Column Tags::column(const Shape& shape, const Source& source) const {
  if (codes_.size() > most_tags) {
    source.fail(
        fmt::format("it has more than {} different strings, and a kernel takes strings only as tags", most_tags));
  }
  HostArray cells = source.allocate(Element::u8, shape);
  std::ranges::copy(std::as_bytes(std::span(cells_)), cells.bytes().begin());
  Column column = Column::of(std::move(cells));
  column.type.strings.resize(codes_.size());
  for (const auto& [text, code] : codes_) column.type.strings[code] = text;
  return column;
}

}  // namespace kernelc::formats
