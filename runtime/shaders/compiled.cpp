#include "shaders/compiled.hpp"

#include "device/host_copy.hpp"
#include "driver/clock.hpp"
#include "shaders/kernel_shaders.hpp"

namespace kernelc::runtime {

namespace {

std::string binary_key(const Shader& shader) { return "program\n" + shader.text; }

}  // namespace

Compiled::Compiled(KernelShaders& owner, const Request& request) : Compiled(owner, owner.transpile(request)) {}

Compiled::Compiled(KernelShaders& owner, Transpiled transpiled)
    : owner_(&owner), rgba8_(owner.target().rgba8), transpile_ms_(transpiled.milliseconds) {
  std::vector<Plan::Step>& steps = transpiled.plan.steps;
  step_ = std::make_shared<const Plan::Step>(std::move(steps.front()));
  for (Plan::Step& later : std::span(steps).subspan(1)) later_steps.emplace_back(std::move(later));
}

Compiled::Compiled(Plan::Step step) : step_(std::make_shared<const Plan::Step>(std::move(step))) {}

void Compiled::start(Engine& engine) {
  if (executable_) return;
  const auto started = Clock::now();
  executable_ = engine.driver->compile({.text = shader().text,
                                        .reflection = reflection(),
                                        .rgba8 = rgba8_,
                                        .binary = engine.cache.get(binary_key(shader())).value_or("")});
  driver_ms_ = 1000 * seconds_since(started);
}

bool Compiled::ready(Engine& engine) {
  start(engine);
  return finished_ || rejection_ || executable_->ready();
}

Executable& Compiled::executable(Engine& engine) {
  if (finished_) return *executable_;
  if (rejection_) std::rethrow_exception(rejection_);
  if (const auto shared = engine.later_steps.find(shader().text); shared != engine.later_steps.end()) {
    executable_ = shared->second.second;
    finished_ = true;
    return *executable_;
  }
  if (!ready(engine)) before_waiting();
  const auto started = Clock::now();
  try {
    executable_->finish();
  } catch (const ShaderRejected& log) {
    rejection_ = explain_rejection(shader(), log.what());
    std::rethrow_exception(rejection_);
  }
  finished_ = true;
  driver_ms_ += 1000 * seconds_since(started);
  if (engine.cache.enabled() && !executable_->from_binary) {
    if (const std::string binary = executable_->binary(); !binary.empty())
      engine.cache.put(binary_key(shader()), binary);
  }
  if (!step_->reads.empty()) engine.later_steps[shader().text] = {step_, executable_};
  // A tuned one is logged if it comes to serve.
  if (owner_ != nullptr && shader().candidates.empty()) owner_->log(shader(), build());
  return *executable_;
}

Build Compiled::build() const {
  return {.shader = shader().text,
          .transpile_ms = transpile_ms_,
          .driver_ms = driver_ms_,
          .from_disk = executable_ && executable_->from_binary};
}

DeviceArray& Compiled::table(Engine& engine, std::size_t input) {
  if (const auto found = tables_.find(input); found != tables_.end()) return found->second;
  const std::span<const std::byte> data = reflection().inputs[input].data;
  DeviceArray array(Element::u8, {std::ssize(data)});
  write_bytes(engine, engine.buffer_of(array), 0, HostRows::of(data));
  return tables_.emplace(input, std::move(array)).first->second;
}

}  // namespace kernelc::runtime
