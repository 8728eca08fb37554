// Questions about a script that its syntax alone answers.
#pragma once

#include <string>
#include <string_view>

#include "syntax/classes.hpp"
#include "syntax/text.hpp"

namespace kernelc::script {

namespace form = syntax::form;
using syntax::Binding, syntax::Kind, syntax::Node, syntax::Span;
using syntax::enclosing_function, syntax::is_callee, syntax::is_class, syntax::is_global, syntax::is_one_of,
    syntax::is_written;

/// "f" for `f(x)`, `a.b.f(x)` and `new a.f(x)`; else empty.
std::string_view callee_name(const Node& call);
/// `a.b` in `a.b.f(x)`, or null.
inline const Node* receiver_of(const Node& call) { return call[0].kind == Kind::member ? &call[0][0] : nullptr; }
/// A call's argument, from 0, or null.
const Node* argument(const Node& call, std::size_t index);
/// The key of a member, an index or a property. Empty where it is computed, and so may be any.
std::string literal_key(const Node& node);
/// "Math.PI" for a chain of members on a global; else empty.
std::string global_path(const Node& node);
/// `window` and its other names, and a `this` that no object is given to.
bool is_global_object(const Node& node);
inline bool is_exports(const Node& node) { return is_one_of(global_path(node), "exports module.exports"); }
/// tsc begins a module with `exports.a = exports.b = void 0`.
bool is_placeholder(const Node& value);

/// The function, class or program that gives `this` and `arguments` their meaning at a node.
const Node& owner_of_this(const Node& node);
bool uses_this(const Node& function);
/// Whether an object literal has code that may run where no call is written, such as a setter or a prototype.
bool has_implicit_calls(const Node& object);

/// The variable, property or declared function that an expression is given to, or empty.
std::string name_given_to(const Node& expression);
/// A function's own name, or the one that it is given.
std::string function_name(const Node& function);
/// The variable that holds a function and nothing else, or null.
const Binding* binding_of(const Node& function);
/// Whether a node runs whenever a block around it has run as far as the offset `from`.
bool runs_surely(const Node& node, const Node& block, std::uint32_t from = 0);

inline constexpr std::string_view kernel_makers = "createKernel createKernelMap combineKernels createPipeline";
/// A call of one of those.
bool makes_kernel(const Node& node);
const Node* function_argument(const Node& make);
/// A method that a GPU and a pipeline's `this` both have, such as "sum".
bool is_operation(std::string_view name);
/// A call such as `this.sum(a)`, in a function that is given to createPipeline or combineKernels.
bool is_pipeline_operation(const Node& call);
/// gpu.js's `input(flat, [x, y, z])` or `new Input(...)`.
bool makes_input(const Node& node);
/// A method of gpu.js that changes its kernel or GPU, and returns it.
bool is_setter(std::string_view name);
/// The last of the setters that are chained onto an expression; with none, the expression.
const Node& end_of_chain(const Node& expression);

}  // namespace kernelc::script
