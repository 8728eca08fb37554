// Memory: the names of a table's columns, where the kernel has the table as an array.
//
// An argument from a file has each column apart too, in its own type; see forms.cpp. A constant, a copy and a step's
// result have only positions, and there a name stands for its position:
//
//   x,y,r      row.r  is  row[2]
#include <cctype>

#include "lower/memory.hpp"

namespace kernelc::lower {
namespace {

using ColumnNames = std::vector<std::string>;

ColumnNames column_names(const TableHeader& header) {
  ColumnNames names;
  for (const TableHeader::Column& column : header.columns) names.push_back(column.name);
  return names;
}

std::size_t column_position(const TableHeader& header, const std::string& key) {
  return std::ranges::find(header.columns, key, &TableHeader::Column::name) - header.columns.begin();
}

std::string list_names(ColumnNames names, std::string_view noun) {
  constexpr std::size_t most_listed = 20;
  std::erase(names, "");
  const bool is_cut = names.size() > most_listed;
  names.resize(std::min(names.size(), most_listed));
  return fmt::format("its {}s are '{}'{}", noun, fmt::join(names, "', '"), is_cut ? " and more" : "");
}

std::string_view noun_for(const Input& table) { return table.type.rank > 0 ? "column" : "array"; }

[[noreturn]] void refuse_missing_name(const std::string& table, const ColumnNames& names, std::string_view noun,
                                      const std::string& key, Span span) {
  const auto near = syntax::near_miss(key, names);
  refuse(span, fmt::format("'{}' has no {} '{}'", table, noun, key),
         (near ? fmt::format("did you mean '{}'? ", *near) : "") + list_names(names, noun));
}

/// Whether a name starts with this lower-case word, in any letter case.
bool starts_with_word(const std::string& name, std::string_view word) {
  const auto is_same = [](unsigned char a, char b) { return std::tolower(a) == b; };
  return name.size() >= word.size() && std::ranges::equal(name.substr(0, word.size()), word, is_same);
}

/// As `row.g` is under the header `red,green,blue`.
bool names_its_channel(const ColumnNames& names, const std::string& key) {
  constexpr std::array<std::string_view, 4> colours{"red", "green", "blue", "alpha"};
  const std::size_t channel = channel_of(key);
  if (channel >= names.size()) return false;
  return starts_with_word(names[channel], names[channel].size() == 1 ? std::string_view(key) : colours.at(channel));
}

}  // namespace

std::string list_columns(const Input& table) { return list_names(table.type.keys(), noun_for(table)); }

void refuse_missing_column(const Input& table, const std::string& key, Span span) {
  refuse_missing_name(table.name, table.type.keys(), noun_for(table), key, span);
}

void Memory::warn_of_near_miss(const Input& table, const std::string& key, Span span) {
  warn_of_near_miss(table.name, table.type.keys(), key, span);
}

void Memory::warn_of_near_miss(const std::string& table, const ColumnNames& names, const std::string& key, Span span) {
  const auto near = syntax::near_miss(key, names);
  if (!near) return;
  module.report(Severity::warning, span, fmt::format("'{}' has no '{}', so this is always undefined", table, key),
                fmt::format("did you mean '{}'?", *near));
}

std::optional<Memory::Table> Memory::table_behind(const Value& value) const {
  Table table;
  if (const auto* number = value.as<Scalar>(); number != nullptr && number->input >= 0) {
    const Input& input = module.reflection.inputs.at(number->input);
    table = {.name = input.name, .input = number->input, .axes = input.type.rank};
  } else if (const Cell* cell = value.is<Array>() ? innermost_cell(value) : nullptr;
             cell != nullptr && cell->store->access != Store::Access::writable) {
    const int input = cell->store->access == Store::Access::input ? cell->store->variable->index : -1;
    table = {.name = cell->store->name, .input = input, .axes = static_cast<int>(cell->indices.size())};
  } else {
    return std::nullopt;
  }
  const Input* input = table.input >= 0 ? &module.reflection.inputs.at(table.input) : nullptr;
  if (input != nullptr && !input->type.header.columns.empty()) {
    table.header = &input->type.header;
  } else if (input == nullptr || input->origin == Input::Origin::constant) {
    const auto found = module.signature.constant_headers.find(table.name);
    if (found != module.signature.constant_headers.end()) table.header = &found->second;
  }
  return table.header != nullptr ? std::optional(table) : std::nullopt;
}

Memory::TableUse& Memory::use_of(const Table& table) {
  TableUse& use = table_uses_[table.name];
  if (use.names.empty()) use.names = column_names(*table.header);
  return use;
}

std::optional<Value> Memory::cell_by_name(const Value& row, const std::string& key, Span span, Missing missing) {
  const std::optional<Table> table = table_behind(row);
  if (!table || table->axes > table->header->row_axes) return std::nullopt;
  TableUse& use = use_of(*table);
  const bool is_row = table->axes == table->header->row_axes;
  const bool is_column = std::ranges::count(use.names, key) != 0;
  if (key == "length") {
    // The prelude, which has no spans, always means the number of elements.
    if (!is_row || !span.known()) return std::nullopt;
    if (!use.length) use.length = span;
    // A kernel that wants only names gets the table's other form, so here this can stay the number of columns.
    use.counts_columns = tables.contains(table->input);
    if (!is_column || use.counts_columns) return std::nullopt;
  }
  if (!is_row) {
    refuse(span, fmt::format("'{}' is a list of rows, and has no property '{}'", table->name, key),
           fmt::format("choose a row first, as in {}[i].{}", table->name, key));
  }
  use.by_name = true;
  if (!is_column) {
    if (names_its_channel(use.names, key)) return std::nullopt;
    if (missing != Missing::is_undefined) refuse_missing_name(table->name, use.names, "column", key, span);
    warn_of_near_miss(table->name, use.names, key, span);
    return undefined();
  }
  if (!tables.contains(table->input)) return cell_in_place(row, *table, key, span);
  Value column = tables.at(table->input)(key, span);
  // A table of one column has a number for a row, which has forgotten its index. Only the other form serves.
  if (row.is<Scalar>()) return std::nullopt;
  return at(std::move(column), innermost_cell(row)->indices.front(), span);
}

Value Memory::cell_in_place(const Value& row, const Table& table, const std::string& key, Span span) {
  const auto& columns = table.header->columns;
  const std::size_t position = column_position(*table.header, key);
  const auto refuse_name = [&](const std::string& reason, std::string help) {
    refuse(span, fmt::format("'{}' has only positions here, and none stands for '{}': {}", table.name, key, reason),
           std::move(help));
  };
  if (std::ranges::count(columns, key, &TableHeader::Column::name) > 1)
    refuse_name("the table has that name twice", "rename one of the two");
  if (!columns[position].is_number) {
    refuse_name("that needs a column of numbers, in a table that can be read by position",
                "read the column from an argument of its own, which keeps the table as it came");
  }
  const auto width = static_cast<double>(columns.size());
  const bool is_flat = row.is<Scalar>() || row.parts().front().is<Cell>();
  const double now = row.is<Scalar>() ? 1 : assumed_value(length(row, span), ir::infinity).value_or(width);
  if (!is_flat || now != width) {
    refuse_name(fmt::format("its header has {} columns, and its rows now have {}", width,
                            is_flat ? fmt::format("{}", now) : "more axes"),
                "give each row a number for every column, in their order; or use an index");
  }
  if (row.is<Scalar>()) return row;
  Value cell = row.parts().front();
  cell.as<Cell>()->indices.push_back(arithmetic(Op::to_index, ir::number(static_cast<double>(position)), span));
  return cell;
}

std::optional<Value> Memory::cell_by_number(const Value& row, const Expr& index, Span span) {
  const std::optional<Table> table = table_behind(row);
  if (!table || table->axes != table->header->row_axes) return std::nullopt;
  TableUse& use = use_of(*table);
  if (const auto known = constant_value(index); known && (*known < 0 || *known >= std::ssize(use.names))) {
    const std::string key = fmt::format("{}", *known);
    if (std::ranges::count(use.names, key) != 0) return cell_by_name(row, key, span, Missing::refuse);
  }
  use.by_position = true;
  return std::nullopt;
}

void Memory::require_no_column(const Value& list, const std::string& key, Span span) {
  if (category_of(list) != Category::array || list.is_input() || is_from_table(list) || !span.known()) return;
  const auto check = [&](const std::string& table, const TableHeader& header) {
    const std::size_t position = column_position(header, key);
    if (position == header.columns.size() || position == channel_of(key)) return;
    // Lists are asked their length all the time, so for that only one of just the row's length is suspect.
    const auto width = static_cast<int>(header.columns.size());
    if (local_length(list).value_or(key == "length" ? 0 : width) != width) return;
    refuse(span, fmt::format("'{}' is a column of '{}', but this is a plain array, which has no names", key, table),
           "read the column from the table's own row, or use an index");
  };
  for (int i = 0; i < std::ssize(module.reflection.inputs); ++i) {
    const Input& input = module.reflection.inputs[i];
    if (!inference.takes_other_form(i)) check(input.name, input.type.header);
  }
  for (const auto& [name, header] : module.signature.constant_headers) check(name, header);
}

void Memory::finish_tables() {
  for (const auto& [table, use] : table_uses_) {
    if (!use.length) continue;
    const auto exact = std::ranges::find(use.names, "length");
    if (exact != use.names.end() && use.by_name) {
      if (!use.by_position && !use.counts_columns) continue;
      refuse(*use.length,
             fmt::format("this is ambiguous: '{}' has a column 'length', and is also read by position", table),
             fmt::format("write [{}] for the column, or {} for the number of columns", exact - use.names.begin(),
                         use.names.size()));
    }
    const auto near =
        std::ranges::find_if(use.names, [](const std::string& name) { return starts_with_word(name, "length"); });
    if (near == use.names.end() || (use.by_position && !use.by_name && exact == use.names.end())) continue;
    module.report(Severity::warning, *use.length,
                  fmt::format("this is the number of columns in '{}', and not its column '{}'", table, *near),
                  *near == "length" ? fmt::format("for the column, write [{}]", near - use.names.begin())
                                    : fmt::format("for the column, write ['{}']", *near));
  }
}

}  // namespace kernelc::lower
