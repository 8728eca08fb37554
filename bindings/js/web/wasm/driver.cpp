// The runtime's Driver, over one of the two that are written in TypeScript. Exported modules run on those too.
#include <fmt/format.h>

#include "page.hpp"

namespace kernelc::page {
namespace {

using js::Value;
using namespace runtime;

template <class Range, class Convert>
Value list_of(const Range& items, const Convert& convert) {
  const Value list = engine.array();
  std::size_t count = 0;
  for (const auto& item : items) list.set_at(count++, convert(item));
  return list;
}

Value number(auto value) { return engine.number(static_cast<double>(value)); }
Value triple(const Extent& extent) { return list_of(extent, number<std::int64_t>); }

/// A Buffer, a Texture or an Executable whose work is done by an object of JavaScript.
template <class Base>
struct Foreign : Base {
  template <class... Arguments>
  explicit Foreign(Value made, Arguments... arguments) : Base(arguments...), object(made) {}
  ~Foreign() override { call(object.get(), "destroy"); }

  Kept object;
};

template <class Base>
Value object_of(Base* base) {
  return base != nullptr ? static_cast<Foreign<Base>*>(base)->object.get() : engine.undefined();
}

/// Whether a `Pending` has finished. If not, deferred operations are tried again once it has.
bool poll(Value pending) {
  if (call(pending, "isReady").is_truthy()) return true;
  if (!may_block) call(host(), "resumeAfter", {pending["done"]});
  return false;
}

class PageExecutable final : public Foreign<Executable> {
 public:
  PageExecutable(Value made, const Kept& driver) : Foreign(made), driver_(driver) {}

  bool ready() override { return poll(object.get()); }

  void finish() override try { call(object.get(), "wait"); } catch (const DeviceError& error) {
    if (call(driver_.get(), "failure").is_truthy()) throw;
    throw ShaderRejected(error.what());
  }

 private:
  const Kept& driver_;
};

/// The bytes arrive in an array of JavaScript, since the module's memory may move before they do.
class PageReadback final : public Readback {
 public:
  PageReadback(Value driver, Buffer& from, std::size_t offset, std::size_t bytes)
      : arrived_(new_bytes(bytes)),
        pending_(call(driver, may_block ? "readNow" : "read", {object_of(&from), number(offset), arrived_.get()})),
        bytes_(bytes) {}

  bool ready() override { return !pending_.get().is_truthy() || poll(pending_.get()); }

  std::span<std::byte> wait() override {
    if (pending_.get().is_truthy()) call(pending_.get(), "wait");
    call(view_of(bytes_), "set", {arrived_.get()});
    return bytes_;
  }

 private:
  Kept arrived_;
  Kept pending_;
  std::vector<std::byte> bytes_;
};

const char* kind_of(const Binding& binding, const Reflection& reflection) {
  switch (binding.kind) {
    case Binding::Kind::sampler: return "sampler";
    case Binding::Kind::status: return "status";
    case Binding::Kind::texels: return "texels";
    case Binding::Kind::sampled: return reflection.inputs[binding.index].type.rank == 3 ? "sampled3d" : "sampled2d";
    default: return is_written(binding, reflection) ? "write" : "read";
  }
}

Value layout_of(const Reflection& reflection) {
  const auto binding_layout = [&](const Binding& binding) {
    const Value layout = engine.object();
    layout.set("name", engine.text(binding.name));
    layout.set("kind", engine.text(kind_of(binding, reflection)));
    return layout;
  };
  const auto uniform_layout = [](const Uniform& uniform) {
    constexpr std::array types{"i32", "u32", "f32", "f64", "two_words"};
    const Value layout = engine.object();
    layout.set("name", engine.text(uniform.name));
    layout.set("type", engine.text(types.at(static_cast<std::size_t>(uniform.type))));
    layout.set("offset", number(uniform.offset));
    return layout;
  };
  const Value layout = engine.object();
  layout.set("bindings", list_of(reflection.bindings, binding_layout));
  layout.set("uniforms", list_of(reflection.uniforms, uniform_layout));
  layout.set("uniformBytes", number(reflection.uniform_bytes));
  layout.set("outputWords", list_of(reflection.outputs, [](const Output& output) { return number(output.words()); }));
  layout.set("rgba8", engine.boolean(false));
  return layout;
}

Capabilities capabilities_from(Value given) {
  const auto limit = [&](const char* key) { return static_cast<int>(given[key].number()); };
  const bool is_webgpu = given["api"].text() == "webgpu";
  const DeviceInfo info{.name = given["name"].text(),
                        .driver = given["driver"].text(),
                        .software = given["software"].is_truthy(),
                        .backend = is_webgpu ? Backend::webgpu : Backend::fragment,
                        .limits = {.array_bytes = static_cast<std::int64_t>(given["arrayBytes"].number()),
                                   .texture_2d = limit("texture2d"),
                                   .texture_3d = limit("texture3d"),
                                   .filters_f32 = given["filtersFloats"].is_truthy()}};
  Target target = target_named(is_webgpu ? "wgsl" : "webgl2").value();
  target.features.quad_textures = !is_webgpu;
  target.limits.max_bindings = limit("bindings");
  if (is_webgpu) {
    target.limits.max_invocations = limit("invocations");
    target.limits.shared_bytes = limit("sharedBytes");
  }
  // The probe would double the time to a page's first result. It finds faults only in llvmpipe, so the others go
  // without.
  std::string name = info.name;
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const bool may_be_llvmpipe = name.empty() || (info.software && name.find("swiftshader") == std::string::npos);
  target.quirks.may_cut_loops = false;
  if (!may_be_llvmpipe) target.quirks.max_nesting = 0;

  Capabilities capabilities{.info = info, .target = target, .needs_probe = may_be_llvmpipe, .can_time = false};
  for (std::size_t axis = 0; axis < capabilities.max_groups.size(); ++axis)
    capabilities.max_groups.at(axis) = static_cast<std::int64_t>(given["maxGroups"].at(axis).number());
  return capabilities;
}

class PageDriver final : public Driver {
 public:
  explicit PageDriver(Value driver) : driver_(driver), capabilities_(capabilities_from(driver["capabilities"])) {}

  [[nodiscard]] Capabilities capabilities() const override { return capabilities_; }

  std::unique_ptr<Buffer> make_buffer(std::size_t bytes) override {
    // An array that was made while the device was opening has not met this limit yet.
    if (const std::int64_t limit = capabilities_.info.limits.array_bytes; bytes > limit)
      throw LimitError(fmt::format("an array needs {} bytes; this device's limit for one is {} bytes", bytes, limit));
    return std::make_unique<Foreign<Buffer>>(ask("makeBuffer", {number(bytes)}), bytes);
  }

  void write(Buffer& to, std::size_t offset, std::size_t bytes, const Filler& fill) override {
    std::vector<std::byte> staging(bytes);
    fill(staging);
    ask("write", {object_of(&to), number(offset), view_of(staging)});
  }

  std::shared_ptr<Readback> read(Buffer& from, std::size_t offset, std::size_t bytes) override {
    return std::make_shared<PageReadback>(driver_.get(), from, offset, bytes);
  }

  void copy(Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset, std::size_t bytes) override {
    ask("copy", {object_of(&from), number(from_offset), object_of(&to), number(to_offset), number(bytes)});
  }

  void zero(Buffer& buffer) override { ask("zero", {object_of(&buffer)}); }

  std::unique_ptr<Texture> make_texture(Element texel, const Extent& size, bool is_3d) override {
    return std::make_unique<Foreign<Texture>>(
        ask("makeTexture", {engine.text(info(texel).name), triple(size), engine.boolean(is_3d)}));
  }

  void write_texture(Texture& texture, const Subgrid& part, Buffer& texels, std::size_t row_bytes) override {
    ask("writeTexture",
        {object_of(&texture), triple(part.first), triple(part.count), object_of(&texels), number(row_bytes)});
  }

  std::unique_ptr<Executable> compile(const ShaderSource& source) override {
    return std::make_unique<PageExecutable>(ask("compile", {engine.text(source.text), layout_of(source.reflection)}),
                                            driver_);
  }

  Groups begin(const Dispatch& dispatch) override {
    constexpr std::int64_t group_pixels = 256;
    const bool is_compute = capabilities_.target.stage == Stage::compute;
    Groups groups = is_compute ? workgroups_of(dispatch) : Groups{.invocations = group_pixels};
    const auto resource = [](const Dispatch::Resource& bound) {
      return bound.buffer != nullptr ? object_of(bound.buffer) : object_of(bound.texture);
    };
    dispatch_ = engine.object();
    dispatch_.set("executable", object_of(dispatch.executable));
    dispatch_.set("bindings", list_of(dispatch.bindings, resource));
    dispatch_.set("outputs", list_of(dispatch.outputs, object_of<Buffer>));
    dispatch_.set("origin", triple(dispatch.call->origin));
    dispatch_.set("extent", triple(dispatch.call->extent));
    dispatch_.set("groups", triple(groups.count));
    if (dispatch.status != nullptr) {
      const Value status = engine.object();
      status.set("buffer", object_of(dispatch.status));
      status.set("offset", number(dispatch.status_offset));
      dispatch_.set("status", status);
    }
    const Value counts = ask("begin", {dispatch_});
    for (std::size_t axis = 0; axis < groups.count.size(); ++axis)
      groups.count.at(axis) = static_cast<std::int64_t>(counts.at(axis).number());
    return groups;
  }

  void run(const Dispatch& dispatch, const Subgrid& groups) override {
    const Value words = call(host(), "wordsOf", {view_of(std::as_bytes(std::span(dispatch.uniforms)))});
    ask("run", {dispatch_, triple(groups.first), triple(groups.count), words});
  }

  void end(const Dispatch& /*dispatch*/) override { ask("end", {dispatch_}); }
  void flush() override { ask("flush"); }
  void finish() override { call(ask("finish"), "wait"); }

 private:
  Value ask(const char* method, std::initializer_list<Value> arguments = {}) const {
    return call(driver_.get(), method, arguments);
  }

  Kept driver_;
  Capabilities capabilities_;
  Value dispatch_;  ///< Of the run under way.
};

}  // namespace

std::unique_ptr<Driver> make_driver(Value driver) { return std::make_unique<PageDriver>(driver); }

Value buffer_to_js(Buffer& buffer) { return object_of(&buffer); }

}  // namespace kernelc::page
