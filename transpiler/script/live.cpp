// The Program of a kernel that a running JavaScript program hands over. Nothing needs working out: it only parses each
// function, and looks names up.
#include "script/reader.hpp"
#include "syntax/parse.hpp"

namespace kernelc::script {
namespace {

/// To keep the names of inner functions, esbuild and tsx wrap each in `__name(f, "f")`, which gives f.
void drop_name_calls(Node& program) {
  syntax::walk(program, [](Node& node) {
    for (Node*& child : node.children) {
      if (child == nullptr || child->kind != Kind::call || child->children.size() != 3 ||
          !is_global((*child)[0], "__name"))
        continue;
      child = child->children[1];
      child->parent = &node;
    }
  });
}

class LiveProgram final : public Program {
 public:
  explicit LiveProgram(LiveKernel kernel) : unusable_(std::move(kernel.unusable_constants)) {
    definition_ = {.function = &parse_function(std::move(kernel.source)),
                   .graphical = kernel.graphical,
                   .sees_outer_names = false};
    for (LiveKernel::Function& given : kernel.functions) {
      const Node* function = &parse_function(std::move(given.source), !given.part);
      for (const std::string& name : given.names) functions_[name] = function;
      if (given.part) definition_.parts.push_back({*given.part, function});
    }
    const String injected = kernel.injected ? std::make_shared<const Text>(add_glsl(*kernel.injected)) : nullptr;
    for (const LiveKernel::Function& given : kernel.native_functions) {
      for (const std::string& name : given.names)
        functions_[name] = native_function(name, add_glsl(given.source), injected);
    }
    for (auto& [name, value] : kernel.constants) {
      constants_[name] = std::make_shared<const Constant>(std::move(value));
      definition_.constant_names.push_back(name);
    }
    for (const auto& named : functions_) definition_.function_names.push_back(named.first);
    for (Node& node : arena_.nodes) {
      if (node.kind == Kind::call && node[0].kind != Kind::identifier) read_as_gpujs_does(node);
    }

    Entry& entry =
        entries_.emplace_back(Entry{.name = kernel.name, .location = sources_.locate(definition_.function->span)});
    describe_parameters(*definition_.function, entry);
  }

  [[nodiscard]] const syntax::Sources& sources() const override { return sources_; }
  [[nodiscard]] const std::vector<Entry>& entries() const override { return entries_; }
  [[nodiscard]] const Entry& find(std::string_view /*selector*/) const override { return entries_.front(); }
  [[nodiscard]] const KernelDefinition& definition(const Entry& /*kernel*/) const override { return definition_; }
  /// Programs give one object of constants to many kernels, so one that is not read is no mistake.
  [[nodiscard]] bool mentions(const std::string& /*name*/) const override { return true; }

  [[nodiscard]] std::optional<Outer> outer(const Entry& /*kernel*/, const Node& name,
                                           const Signature& /*signature*/) const override {
    if (name.kind != Kind::identifier) return std::nullopt;
    if (const auto found = functions_.find(name.text); found != functions_.end()) return found->second;
    // The only name that a text declares outside its function is that function's own.
    if (name.binding != nullptr && name.binding->value != nullptr) return name.binding->value;
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Outer> constant(const Entry& /*kernel*/, const std::string& name,
                                              const Signature& /*signature*/) const override {
    if (const auto found = constants_.find(name); found != constants_.end()) return found->second;
    if (const auto found = unusable_.find(name); found != unusable_.end())
      return NotConstant{{}, "it is " + found->second, false};
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Outer> static_field(const Entry& /*kernel*/, const Node& /*field*/,
                                                  const Signature& /*signature*/) const override {
    return std::nullopt;
  }

 private:
  Span add(SourceFile file) {
    const std::uint32_t number = sources_.add(std::move(file));
    return {number, 0, static_cast<std::uint32_t>(sources_.file(number).text.size())};
  }

  const Node& parse_function(SourceFile file, bool may_be_class = false) {
    const Span whole = add(std::move(file));
    Node& program = syntax::parse(sources_, whole, syntax::Language::javascript, arena_);
    drop_name_calls(program);
    syntax::resolve_names({{&program, false}}, sources_, arena_);
    std::erase_if(program.children, [](const Node* statement) { return statement->children.empty(); });
    const Node* function = program.children.size() == 1 ? program[0].children.back() : nullptr;
    if (function != nullptr && may_be_class && is_class(program[0])) return program[0];
    if (function != nullptr && (function->kind == Kind::function || (may_be_class && is_class(*function))))
      return *function;
    throw CompileError({sources_.error(whole, "this text is not one function")});
  }

  Text add_glsl(const SourceFile& file) {
    const Span whole = add(file);
    Text glsl{std::string(sources_.text(whole))};
    for (std::uint32_t begin = 0; begin <= whole.end; begin = glsl.lines.back().end + 1) {
      const auto end = static_cast<std::uint32_t>(std::min(glsl.text.find('\n', begin), glsl.text.size()));
      glsl.lines.push_back({whole.file, begin, end});
    }
    return glsl;
  }

  Outer native_function(const std::string& name, const Text& source, const String& injected) try {
    return &natives_.emplace_back(read_native(name, source, injected));
  } catch (const Unknown& why) {
    return NotConstant{{}, why->reason};
  }

  void read_as_gpujs_does(Node& call) const {
    // tsc and Babel call an imported function through its module: `(0, helpers.f)(x)`.
    Node& callee = call[0].kind == Kind::sequence ? *call[0].children.back() : *call.children[0];
    if (callee.kind != Kind::member || callee[0].kind != Kind::identifier || callee[0].binding != nullptr) return;
    if (callee[0].text == "Math" && callee.text == "atan" && call.children.size() > 2) callee.text = "atan2";
    if (!is_one_of(callee[0].text, "Math Number Atomics Array BigInt console") && functions_.contains(callee.text) &&
        !functions_.contains(callee[0].text)) {
      callee.kind = Kind::identifier;
      callee.children.clear();
    }
  }

  syntax::Sources sources_;
  syntax::Arena arena_;
  KernelDefinition definition_;
  std::vector<Entry> entries_;
  std::deque<NativeFunction> natives_;
  std::map<std::string, Outer> functions_;
  std::map<std::string, std::shared_ptr<const Constant>> constants_;
  std::map<std::string, std::string> unusable_;
};

}  // namespace
}  // namespace kernelc::script

namespace kernelc {

Script::Script(LiveKernel kernel)
    : origin_(std::make_shared<const Origin>(kernel)),
      program_(std::make_shared<const script::LiveProgram>(std::move(kernel))) {}

}  // namespace kernelc
