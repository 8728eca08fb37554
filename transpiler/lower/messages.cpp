// Lowerer: `console`, `throw`, and the strings that are put together for them.
#include "kernelc/wording.hpp"
#include "lower/lowerer.hpp"
#include "lower/text.hpp"

namespace kernelc::lower {
namespace {

/// A fault whose site has the text, and whose details are the values in it.
void send(ir::Builder& code, Text text, bool is_log, Span span) {
  const int site = code.module.add_fault(span, "the kernel throws an error");
  code.module.reflection.faults.back().own = Message{std::move(text.pieces)};
  code.module.reflection.faults.back().is_log = is_log;
  Expr details{.op = Op::array, .type = Type::number, .args = ir::list(ir::number(site))};
  for (Value& part : text.parts) details.args.push_back(to_number(std::move(part), span));
  code.add(ir::statement(ir::Stmt::Kind::fault, std::move(details), span));
}

/// Writes a first argument such as "x is %d", and gives how many of the others it has used.
std::size_t write_format(TextWriter& writer, std::string_view format, std::span<const Value> values, Span span) {
  std::size_t used = 0;
  for (std::size_t i = 0; i < format.size(); ++i) {
    const char kind = format[i] == '%' && i + 1 < format.size() ? format[i + 1] : '\0';
    const bool takes_value =
        used < values.size() && kind != '\0' && std::string_view("sdifoOjc").find(kind) != std::string_view::npos;
    if (!takes_value) {
      writer.write(format.substr(i, 1));
    } else if (const Value& value = values[used++]; kind == 'd' || kind == 'f' || kind == 'i') {
      writer.write_logged(scalar(kind == 'i' ? arithmetic(Op::trunc, to_number(value, span)) : to_number(value, span)));
    } else if (kind != 'c') {
      writer.write_logged(value);
    }
    if (takes_value || kind == '%') ++i;
  }
  return used;
}

}  // namespace

Value Lowerer::concatenate(std::vector<Value> parts, const Node& node) {
  const bool must_be_text = !parts.empty() && parts.back().is<Text>();
  TextWriter writer(memory_, node.span);
  for (Value& part : parts) {
    part = memory_.hold(std::move(part), fresh_site(node), "part");
    if (const auto method = method_of(part, "toString", syntax::Role::method))
      part = invoke(*method, std::make_shared<Value>(part), {}, node);
    if (category_of(part) == Category::object)
      refuse(node.span, "as a string, an object is just [object Object]",
             "give it to console.log by itself, or name its fields");
    writer.write_string(part);
  }
  Text text = writer.finish();
  if (!text.parts.empty() || must_be_text) return text;
  return string(text.pieces.empty() ? "" : text.pieces.front().text);
}

void Lowerer::log(const std::string& method, std::vector<Value> arguments, const Node& node) {
  if (module_.target.stage == Stage::fragment) {
    refuse(node.span, "a fragment shader can write only its own cell, and so has nowhere to log to",
           "use " + spell(Setting::compute_backend));
  }
  for (Value& argument : arguments) argument = memory_.hold(std::move(argument), fresh_site(node), "logged");
  const bool is_assertion = method == "assert";
  const Expr is_logged =
      !is_assertion || arguments.empty() ? ir::boolean(true) : !memory_.to_boolean(arguments.front(), node.span);
  std::span<const Value> values = std::span(arguments).subspan(is_assertion && !arguments.empty() ? 1 : 0);
  code_.when(is_logged, [&] {
    TextWriter writer(memory_, node.span);
    std::string_view separator;
    if (is_assertion) {
      writer.write("Assertion failed");
      separator = !values.empty() && category_of(values.front()) == Category::string ? ": " : " ";
    }
    if (const auto format = values.size() > 1 ? known_string(values.front()) : std::nullopt) {
      writer.write(std::exchange(separator, " "));
      values = values.subspan(1 + write_format(writer, *format, values.subspan(1), node.span));
    }
    for (const Value& value : values) {
      writer.write(std::exchange(separator, " "));
      writer.write_logged(value);
    }
    send(code_, writer.finish(), true, node.span);
    memory_.note_effect();
  });
}

void Lowerer::throw_statement(const Node& node) {
  const Value thrown = memory_.hold(data(node[0]), site(node), "thrown");
  memory_.for_each_alternative(thrown, [&](const Value& option) {
    TextWriter writer(memory_, node.span);
    std::optional<Callable> error = option.is<Record>() ? option.as<Record>()->class_ : std::nullopt;
    while (error && !is_prelude(*error)) error = base_of(*error);
    if (error && !is_bigint(option)) {
      const auto field = [&](const std::string& key) {
        return memory_.fetch(memory_.field(option, key, node.span), node.span);
      };
      option.as<Record>()->field("name") != nullptr ? writer.write_string(field("name")) : writer.write(error->name);
      const Value message = field("message");
      const auto has_words = [](const Message::Piece& piece) { return piece.value || !piece.text.empty(); };
      if (!message.is<Text>() || std::ranges::any_of(message.as<Text>()->pieces, has_words)) writer.write(": ");
      writer.write_string(message);
    } else {
      writer.write_logged(option);
    }
    send(code_, writer.finish(), false, node.span);
  });
  memory_.end_thread();
}

}  // namespace kernelc::lower
