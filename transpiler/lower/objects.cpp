// Lowerer: object literals, and what takes all of an object's fields at once.
#include "lower/lowerer.hpp"
#include "lower/operators.hpp"

namespace kernelc::lower {

std::vector<Lowerer::SpreadField> Lowerer::fields_to_spread(const Value& source, const Node& node) {
  std::vector<std::string> keys;
  for_each_option(source, [&](const Value& option) {
    if (option.is_absent()) return;
    const auto* record = option.as<Record>();
    if (record == nullptr)
      refuse(node.span, fmt::format("this is {}, which has no fields to take", describe(option)), "name each field");
    for (const std::string& key : record->keys) {
      if (!(record->class_ && key.starts_with('#')) && std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  });
  std::vector<SpreadField> fields;
  for (const std::string& key : keys) {
    const auto has_key = [&](const Value& option) {
      return option.is<Record>() && option.as<Record>()->field(key) != nullptr;
    };
    const auto may_lack = [&](const Value& option) {
      return option.as<Record>()->optional_keys.contains(key) ||
             (option.origin && memory_.inference.added_keys(*option.origin).contains(key));
    };
    const auto field_of = [&](const Value& object) {
      return memory_.fetch(memory_.field(object, key, node.span), node.span);
    };
    Expr is_present = Memory::test_among(source, [&](const Value& option) {
      if (!has_key(option) || !may_lack(option)) return ir::boolean(has_key(option));
      return !memory_.has_tag(field_of(option), Tag::undefined, node.span);
    });
    fields.push_back({key, field_of(Memory::narrowed(source, has_key)), std::move(is_present)});
  }
  return fields;
}

Value Lowerer::object_literal(const Node& node) {
  Record record;
  std::vector<std::string> keys;
  std::vector<Memory::Operand> operands;  // For each key, its value, and whether it is given at all.
  const auto add = [&](const std::string& key, Value value, Expr is_present) {
    keys.push_back(key);
    operands.push_back({std::move(value), memory_.mark(), site(node)});
    operands.push_back({scalar(std::move(is_present)), memory_.mark(), site(node)});
  };
  for (const Node* property : node.children) {
    if (property->kind == Kind::spread) {
      const Value source = memory_.hold(data((*property)[0]), site(*property), "object");
      for (SpreadField& field : fields_to_spread(source, *property))
        add(field.key, std::move(field.value), std::move(field.is_present));
      for_each_option(source, [&](const Value& option) {
        const auto* given = option.as<Record>();
        if (given != nullptr) record.unusable.insert(given->unusable.begin(), given->unusable.end());
        const bool is_settled = given != nullptr && given->has_one_order && source.is<Record>() &&
                                !(source.origin && !memory_.inference.added_keys(*source.origin).empty());
        record.has_one_order = record.has_one_order && is_settled;
      });
    } else if (property->kind != Kind::property) {
      refuse_unsupported(*property);
    } else if ((*property)[0].is(syntax::form::accessor)) {
      refuse(property->span, "in a kernel, only a class can have a getter or a setter",
             "make it a method, or write a class");
    } else if (property->children.size() > 1 && property->children[1] != nullptr) {
      refuse(property->span, "an object's fields are fixed, so a name cannot be computed", "use an array");
    } else {
      add(property->text, data((*property)[0]), ir::boolean(true));
    }
  }
  std::vector<Value> values = memory_.as_at(std::move(operands));
  for (std::size_t i = 0; i < keys.size(); ++i) {
    Value value = std::move(values[2 * i]);
    const Expr& is_present = values[2 * i + 1].as<Scalar>()->expr;
    const Value* earlier = record.field(keys[i]);
    if (is_present.is(1)) {
      record.optional_keys.erase(keys[i]);
    } else {
      if (earlier == nullptr) record.optional_keys.insert(keys[i]);
      value = choose(
          memory_, fresh_site(node), is_present, [&] { return value; },
          [&] { return earlier != nullptr ? *earlier : undefined(); });
    }
    record.set(keys[i], std::move(value));
  }
  // A field that the kernel cannot read may have replaced one that it could.
  for (const auto& [key, reason] : record.unusable) {
    if (record.field(key) != nullptr)
      refuse(node.span, fmt::format("a kernel cannot read the field '{}': {}", key, reason), "name each field");
  }
  memory_.add_later_fields(record, site(node));
  return literal_of(std::move(record), site(node));
}

/// `Object.assign`, `entries`, `keys` and `values`.
Value Lowerer::call_on_objects(const std::string& name, std::vector<Value> arguments, const Node& node) {
  for (Value& argument : arguments) argument = memory_.hold(std::move(argument), fresh_site(node), "object");
  if (arguments.empty()) arguments.emplace_back(undefined());
  if (name == "assign") {
    for (const Value& source : std::span(arguments).subspan(1)) {
      for (const SpreadField& field : fields_to_spread(source, node)) {
        code_.when(field.is_present,
                   [&] { write(member_reference(arguments.front(), field.key, node), field.value, node); });
      }
    }
    return arguments.front();
  }
  memory_.inference.learn({Finding::lists_keys});
  const Value& source = arguments.front();
  const auto* record = source.as<Record>();
  // JavaScript lists such keys first.
  const auto is_index = [](const std::string& key) {
    return !key.empty() && std::isdigit(static_cast<unsigned char>(key.front())) != 0;
  };
  if (record == nullptr || !record->has_one_order || !record->unusable.empty() ||
      std::ranges::any_of(record->keys, is_index) ||
      (source.origin && !memory_.inference.added_keys(*source.origin).empty()))
    refuse(node.span,
           fmt::format(
               "Object.{} needs an object that is made with the same fields, in the same order, in every thread", name),
           "name each field");
  Tuple listed;
  for (SpreadField& field : fields_to_spread(source, node)) {
    listed.parts.push_back(name == "keys"     ? string(field.key)
                           : name == "values" ? field.value
                                              : literal_of(Tuple{{string(field.key), field.value}}, fresh_site(node)));
  }
  return literal_of(std::move(listed), site(node));
}

}  // namespace kernelc::lower
