#include "lower/text.hpp"

#include <bit>

namespace kernelc::lower {
namespace {

/// Each element of an array costs the shader a word or two in every line.
constexpr int most_shown = 16;

std::string text_of(double number) {
  const auto words = std::bit_cast<std::array<std::uint32_t, 2>>(number);
  return to_text({{{.value = 0}}, {Uniform::Type::f64}}, words);
}

}  // namespace

void TextWriter::when(const Expr& test, const std::function<void()>& body) {
  const auto known = memory_.constant_value(test);
  if (known == 0) return;
  const Expr outer = is_shown_;
  if (!known) is_shown_ = memory_.settle(outer && test, "isShown");
  body();
  is_shown_ = outer;
}

int TextWriter::add_value(Expr value) {
  value = ir::convert(Type::number, std::move(value));
  const auto is_same = [&](const Value& part) { return ir::same_code(part.as<Scalar>()->expr, value); };
  const auto position = std::ranges::find_if(text_.parts, is_same) - text_.parts.begin();
  if (position == std::ssize(text_.parts)) text_.parts.emplace_back(scalar(std::move(value)));
  return static_cast<int>(position);
}

void TextWriter::add(Message::Piece piece) {
  if (!is_shown_.is(1)) piece.shown_if = add_value(is_shown_);
  Message::Piece* last = text_.pieces.empty() ? nullptr : &text_.pieces.back();
  if (last != nullptr && !last->value && !piece.value && last->shown_if == piece.shown_if) {
    last->text += piece.text;
  } else {
    text_.pieces.push_back(std::move(piece));
  }
}

void TextWriter::write(std::string_view words) { add({.text = std::string(words)}); }

void TextWriter::write_value(const Value& value, Style style) {
  if (value.is<Choice>()) {
    for (const Value& part : value.parts()) {
      Choice is_chosen{value.as<Choice>()->selector};
      for (const Value& other : value.parts()) is_chosen.parts.emplace_back(scalar(ir::boolean(&other == &part)));
      when(Memory::test_among(is_chosen, [](const Value& v) { return v.as<Scalar>()->expr; }),
           [&] { write_value(part, style); });
    }
  } else if (const auto* text = value.as<Text>()) {
    const auto part = [&](int position) { return text->parts.at(position).as<Scalar>()->expr; };
    for (Message::Piece piece : text->pieces) {
      const std::optional<int> test = std::exchange(piece.shown_if, {});
      if (piece.value) piece.value = add_value(part(*piece.value));
      when(test ? arithmetic(Op::truthy, part(*test)) : ir::boolean(true), [&] { add(piece); });
    }
  } else if (const auto* held = value.as<Scalar>()) {
    write_scalar(*held, style);
  } else if (category_of(value) == Category::array) {
    write_array(value, style);
  } else if (category_of(value) == Category::object) {
    write_object(*value.as<Record>(), style);
  } else {
    refuse(span_, fmt::format("a kernel cannot write {} as text", describe(value)),
           category_of(value) == Category::bigint ? "write Number(value)" : "");
  }
}

void TextWriter::write_scalar(const Scalar& value, Style style) {
  Expr is_left = ir::boolean(true);
  const auto if_tagged = [&](Tag tag, const std::function<void()>& body) {
    const Expr has = memory_.has_tag(value, tag, span_);
    when(is_left && has, body);
    is_left = std::move(is_left) && !has;
  };
  // Undefined is told from NaN only in a kernel that does so itself, since each test takes a word.
  if (is_kept(value.tags[Tag::undefined])) if_tagged(Tag::undefined, [&] { write("undefined"); });
  if_tagged(Tag::null, [&] { write("null"); });
  const Expr number = memory_.settle(ir::convert(Type::number, value.expr), "shown");
  const auto known = memory_.constant_value(number);
  if_tagged(Tag::boolean, [&] {
    known ? write(*known != 0 ? "true" : "false") : add({.value = add_value(number), .strings = {"false", "true"}});
  });
  if_tagged(Tag::string, [&] {
    write(style == Style::nested ? "'" : "");
    known ? write(memory_.inference.string_at(*known))
          : add({.value = add_value(number), .strings = memory_.inference.strings()});
    write(style == Style::nested ? "'" : "");
  });
  when(is_left, [&] { known ? write(text_of(*known)) : add({.value = add_value(number)}); });
}

void TextWriter::write_array(const Value& list, Style style) {
  const bool is_joined = style == Style::string;
  const Expr length = memory_.settle(memory_.length(list, span_), "length");
  if (const TypedArray* type = species_of(list); type != nullptr && !is_joined) {
    write(fmt::format("{}(", type->name));
    write_scalar(scalar(length), style);
    write(") ");
  }
  write(is_joined ? "" : "[");
  for (int i = 0; i < most_shown; ++i) {
    when(length > i, [&] {
      write(is_joined ? (i == 0 ? "" : ",") : i == 0 ? " " : ", ");
      // Where the array is shorter, any of its elements will do.
      const Expr index = memory_.constant_value(length) ? ir::number(i) : ir::maximum(ir::minimum(length - 1, i), 0);
      Value element = memory_.fetch(memory_.item(list, index, span_), span_);
      memory_.settle_all(element, "shown");
      write_value(element, is_joined ? style : Style::nested);
    });
  }
  when(length > most_shown, [&] {
    write(", ... ");
    write_scalar(scalar(length - most_shown), style);
    write(" more items");
  });
  when(length > 0, [&] { write(is_joined ? "" : " "); });
  write(is_joined ? "" : "]");
}

void TextWriter::write_object(const Record& record, Style style) {
  if (style == Style::string) return write("[object Object]");
  write(record.class_ ? record.class_->name + " {" : "{");
  std::string_view separator = " ";
  for (std::size_t i = 0; i < record.keys.size(); ++i) {
    if (record.class_ && record.keys[i].starts_with('#')) continue;
    write(fmt::format("{}{}: ", std::exchange(separator, ", "), record.keys[i]));
    write_value(memory_.fetch(record.parts[i], span_), Style::nested);
  }
  write(separator == " " ? "}" : " }");
}

}  // namespace kernelc::lower
