#include "shaders/compiled.hpp"

#include "device/engine.hpp"
#include "driver/clock.hpp"
#include "shaders/kernel_shaders.hpp"
#include "shaders/rejection.hpp"

namespace kernelc::runtime {

namespace {

std::string binary_key(const Shader& shader) { return "program\n" + shader.text; }

}  // namespace

Compiled::Compiled(KernelShaders& routine, const Request& request) : routine_(routine), rgba8_(request.target.rgba8) {
  const auto started = Clock::now();
  shader_ = std::make_shared<const Shader>(routine.transpile(request));
  transpile_ms_ = 1000 * seconds_since(started);
  tables_.resize(reflection().inputs.size());
}

void Compiled::start(Engine& engine) {
  if (program_) return;
  const auto started = Clock::now();
  program_ = engine.driver->compile({.text = shader_->text,
                                     .reflection = reflection(),
                                     .rgba8 = rgba8_,
                                     .binary = engine.cache.get(binary_key(*shader_)).value_or("")});
  driver_ms_ = 1000 * seconds_since(started);
}

bool Compiled::ready(Engine& engine) {
  start(engine);
  return finished_ || rejection_ || program_->ready();
}

Executable& Compiled::executable(Engine& engine) {
  if (finished_) return *program_;
  if (rejection_) std::rethrow_exception(rejection_);
  start(engine);
  const auto started = Clock::now();
  try {
    program_->finish();
  } catch (const ShaderRejected& log) {
    rejection_ = explain_rejection(*shader_, log.what());
    std::rethrow_exception(rejection_);
  }
  finished_ = true;
  driver_ms_ += 1000 * seconds_since(started);
  if (engine.cache.enabled() && !program_->from_binary) {
    if (const std::string binary = program_->binary(); !binary.empty()) engine.cache.put(binary_key(*shader_), binary);
  }
  routine_.log(*shader_, {.shader = shader_->text,
                          .transpile_ms = transpile_ms_,
                          .driver_ms = driver_ms_,
                          .from_disk = program_->from_binary});
  return *program_;
}

DeviceArray& Compiled::table(Engine& engine, std::size_t input) {
  if (!tables_[input]) {
    const std::span<const std::byte> data = reflection().inputs[input].data;
    auto array = std::make_unique<DeviceArray>(Element::u8, Shape{std::ssize(data)});
    upload(engine, *array, array->whole(), HostRows::of(data));
    tables_[input] = std::move(array);
  }
  return *tables_[input];
}

}  // namespace kernelc::runtime
