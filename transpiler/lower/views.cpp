// Memory: using a view, and turning one into an array.
#include "lower/views.hpp"

#include "lower/aliases.hpp"
#include "lower/operators.hpp"

namespace kernelc::lower {
namespace {

/// A longer array of unknown length is taken to be data, of which a slice or a filter keeps a small part.
constexpr double longest_bound = 1024;

/// What computing an element does to the variables that were there before.
struct Footprint {
  int first_own;
  ir::VariableSet reads{};
  bool has_loop = false;

  void add(const Expr& root) {
    ir::for_each_node(root, [&](const Expr& e) {
      if (e.op == Op::call) add(e.callee->body);
      if (e.op == Op::load) add(e.variable);
    });
  }
  void add(const ir::Block& block) {
    has_loop = has_loop || ir::has_loop(block);
    ir::for_each_stmt(block,
                      [&](const ir::Stmt& stmt) { ir::for_each_operand(stmt, [&](const Expr& root) { add(root); }); });
  }
  void add(const ir::Variable* variable) {
    if (variable->id < first_own && variable->is_mutable) reads.insert(variable);
  }
};

/// Visits a view, and those that it is made from.
void for_each_source(LazyArray* view, const std::function<void(LazyArray&)>& visit) {
  for (; view != nullptr; view = view->source.is<View>() ? view->source.as<View>()->array.get() : nullptr) visit(*view);
}

}  // namespace

Expr most_elements(Memory& memory, const Value& array, Span span) {
  if (const auto* view = array.as<View>()) return view->array->most;
  return memory.length(array.is<List>() ? array.as<List>()->room() : array, span);
}

LazyArray follow_source(Memory& memory, LazyArray view, Span span) {
  view.most = most_elements(memory, view.source, span);
  if (view.keeps || !is_indexed(view.source)) return view;
  view.length = memory.length(view.source, span);
  if (!view.is_iterator) view.length = memory.settle(*view.length, "length");
  view.element = [&memory, source = view.source, convert = view.convert, span](const Expr& index) {
    return convert(memory.fetch(memory.item(source, index, span), span), index);
  };
  return view;
}

bool is_indexed(const Value& array) {
  return !any_option(array, [](const Value& option) { return option.is<View>() && !option.as<View>()->array->length; });
}

Value Memory::offer(LazyArray array, Site site) {
  array.site = site;
  array.since = borrows.now();
  const auto length = array.length ? constant_value(*array.length) : std::nullopt;
  if (length) array.length = array.most = ir::number(*length);
  if (!array.is_iterator && ((length && *length <= max_short_axis) || inference.holds({Finding::copied, site})))
    return compute_all(array);
  return View{views_.emplace_back(std::make_shared<LazyArray>(std::move(array)))};
}

void Memory::require_elements(const View& view) {
  if (view.array->is_iterator) {
    refuse(view.array->site.node->span, "an iterator can only be walked, spread or given to Array.from",
           "make an array of it, as in [...values.entries()]");
  }
  inference.learn({Finding::copied, view.array->site});
  abandon_statement();
}

void Memory::finish_views() {
  for (const auto& view : views_) {
    if (view->uses == 0 && !view->is_iterator) inference.learn({Finding::copied, view->site});
  }
}

void Memory::use_view(LazyArray& view, const std::function<Value()>& compute_element) {
  Footprint footprint{static_cast<int>(module.variable_count())};
  const bool is_repeated = view.uses++ > 0 || std::ssize(borrows.loops_since(view.since)) > view.open_walks;
  Value element;
  ir::Block block = code.collect([&] { element = compute_element(); });
  footprint.add(block);
  for_each_expr(element, [&](const Expr& e) { footprint.add(e); });
  bool is_new_object = element.literal.has_value();
  for_each_cell(element, [&](const Cell& cell, int /*height*/) {
    footprint.add(cell.store->variable);
    is_new_object = is_new_object ||
                    (cell.store->variable->id >= footprint.first_own && cell.store->access == Store::Access::writable);
  });
  const auto is_shared = [&](const ir::Variable* v) { return v->id < footprint.first_own; };
  const bool has_effect = std::ranges::any_of(ir::writes_of(block), is_shared) ||
                          std::ranges::any_of(footprint.reads, &ir::Variable::is_atomic);
  code.add(std::move(block));
  if (view.is_iterator || !view.is_watched) return;

  for (const ir::Variable* variable : footprint.reads) borrows.depend(variable, view.site, view.since);
  // An object that is made twice is two objects. Anything else is only slower to compute twice.
  const bool is_worth_keeping =
      is_repeated && (is_new_object || (constant_value(view.most) <= longest_bound && constant_value(view.most)) ||
                      (footprint.has_loop && assumed_value(view.most, longest_bound)));
  if (has_effect || is_worth_keeping) inference.learn({Finding::copied, view.site});
}

Value Memory::at_view(const View& view, Expr index, Span span) {
  LazyArray& array = *view.array;
  if (!array.length || array.is_iterator) require_elements(view);
  index = settle(arithmetic(Op::to_index, std::move(index), span), "index");
  const Bounds bounds = module.signature.bounds;
  if (bounds == Bounds::clamp) index = settle(ir::maximum(ir::minimum(index, *array.length - 1), 0), "index");
  const Lazy outside = [&]() -> Value {
    if (bounds == Bounds::error) fail(code, span, "this reads outside an array", "test the index first");
    return bounds == Bounds::nan ? undefined() : scalar(ir::number(0));
  };
  bool is_scalar = true;
  const Lazy inside = [&] {
    Value element = item(view, index, span);
    is_scalar = element.is<Scalar>();
    return element;
  };
  const Site site = inference.fresh_site(array.site);
  return choose(*this, site, index >= 0 && index < *array.length, inside,
                [&] { return is_scalar ? outside() : undefined(); });
}

Value Memory::element_of_chosen(Value choice, const std::function<Value(Value)>& element_of, Span span) {
  const View* view = nullptr;
  for_each_option(choice, [&](const Value& option) { view = view != nullptr ? view : option.as<View>(); });
  if (view == nullptr) {
    for (Value& part : choice.parts()) part = element_of(fetch(std::move(part), span));
    return choice;
  }
  // A view's element is computed, and that must not happen on a path where the view was never made.
  const auto is_that = [&](const Value& option) {
    return option.is<View>() && option.as<View>()->array == view->array;
  };
  if (!any_option(choice, std::not_fn(is_that))) return element_of(*view);
  const Site site = inference.fresh_site(view->array->site);
  return choose(
      *this, site, test_among(choice, [&](const Value& option) { return ir::boolean(is_that(option)); }),
      [&] { return fetch(element_of(*view), span); },
      [&] { return fetch(element_of(fetch(narrowed(choice, std::not_fn(is_that)), span)), span); });
}

Memory::Walk Memory::walk(const Value& list, Span span) {
  if (!list.is<View>() && !is_indexed(list)) {
    for_each_option(list, [&](const Value& option) {
      if (!is_indexed(option)) require_elements(*option.as<View>());
    });
  }
  const std::shared_ptr<LazyArray> view = list.is<View>() ? list.as<View>()->array : nullptr;
  // The walk's own loop reads each element once.
  const auto once = [view](const std::function<void()>& step) {
    for_each_source(view.get(), [](LazyArray& each) { ++each.open_walks; });
    step();
    for_each_source(view.get(), [](LazyArray& each) { --each.open_walks; });
  };
  if (view == nullptr || (view->length && !view->is_iterator)) {
    return {length(list, span), [=, this](const Expr& position, const Visit& visit) {
              Value element;
              once([&] { element = fetch(item(list, position, span), span); });
              visit(std::move(element), position);
            }};
  }
  const Walk inner = walk(view->source, span);
  const Expr kept = view->keeps ? code.var("kept", ir::number(0)) : Expr{};
  const auto step = [=, this](const Expr& position, const Visit& visit) {
    inner.step(position, [&](Value element, const Expr& index) {
      const auto compute = [&](const std::function<Value()>& part) {
        ++view->open_walks;
        use_view(*view, part);
        --view->open_walks;
      };
      if (!view->keeps) {
        compute([&] { return element = view->convert(std::move(element), index); });
        return visit(std::move(element), index);
      }
      Expr is_kept;
      compute([&] {
        element = hold(std::move(element), inference.fresh_site(view->site), "element");
        is_kept = view->keeps(element, index);
        return Tuple{ir::list_of<Value>(element, scalar(is_kept))};
      });
      code.when(std::move(is_kept), [&] {
        const Expr rank = settle(kept, "index");
        code.set(kept, kept + 1);
        visit(std::move(element), rank);
      });
    });
  };
  return {view->length.value_or(inner.extent), step};
}

void Memory::for_each_element(const Value& list, Span span, const Visit& visit) {
  const Walk way = walk(list, span);
  const Expr position = code.var("position", ir::number(0));
  borrows.enter_loop(way.extent);
  ir::Stmt loop{.kind = ir::Stmt::Kind::loop, .span = span, .value = arithmetic(Op::less, position, way.extent)};
  loop.body = code.collect([&] { way.step(position, visit); });
  loop.other = code.collect([&] { code.set(position, position + 1); });
  code.add(std::move(loop));
  borrows.leave_loop();
}

Value Memory::compute_all(LazyArray& view) {
  const Site site = view.site;
  const Span span = site.node->span;
  const auto length = view.length ? assumed_value(*view.length, max_local_elements) : std::nullopt;
  if (length && *length <= max_short_axis && (view.species == nullptr || *length == 0)) {
    // Each element of a short array may have its own shape, and its own type of number.
    std::vector<Operand> elements;
    for (int i = 0; i < *length; ++i) {
      Value element = view.element(ir::number(i));
      elements.push_back({std::move(element), mark(), site});
    }
    return literal_of(Tuple{as_at(std::move(elements))}, site);
  }
  const auto most = length ? length : assumed_value(view.most, longest_bound);
  Value list;
  ir::Block storage;
  // Nothing is skipped or repeated here, so the view needs no watching.
  const auto whole = std::make_shared<LazyArray>(view);
  whole->is_watched = false;
  ir::Block loop = code.collect([&] {
    for_each_element(View{whole}, span, [&](Value element, const Expr& index) {
      const Value like = view.species != nullptr ? cell_of({.typed = view.species}) : element;
      storage = code.collect([&] { list = new_list(like, most, site); });
      if (!length) set_count(list, index + 1, span);
      assign(at(list.as<List>()->room(), index, span), std::move(element), site);
    });
  });
  if (!list.is<List>()) return literal_of(Tuple{}, site);
  code.add(std::move(storage));
  for_each_cell(list,
                [&](const Cell& cell, int height) { code.add(overwrite_note(cell, height + whole_variable, span)); });
  code.add(std::move(loop));
  if (!length) return with_room(std::move(list), site);
  Value array = list.as<List>()->room();
  if (view.species == nullptr) array.origin = site;
  return with_room(std::move(array), site);
}

}  // namespace kernelc::lower
