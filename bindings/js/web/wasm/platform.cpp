// The platform of a page. A deferred operation has its kernels transpiled in a worker, by a second instance of this
// module, and is abandoned and started again whenever it would have to wait.
#include "platform/platform.hpp"

#include <emscripten/emscripten.h>

#include "archive.hpp"
#include "page.hpp"

namespace kernelc::runtime {
namespace {

using page::Archive;

Transpiled transpile_here(const Script& script, const Entry& kernel, const Request& request) {
  return {compile_plan(script, kernel, request)};
}

std::string question_for(const Script& script, const Entry& kernel, const Request& request) {
  return Archive::save(script.origin(), kernel.index, request);
}

class TranspilingWorker final : public Transpiling {
 public:
  TranspilingWorker(Script script, Entry kernel, Request request, const std::string& question)
      : script_(std::move(script)),
        kernel_(std::move(kernel)),
        request_(std::move(request)),
        job_(page::call(page::host(), "transpile", {page::view_of(std::as_bytes(std::span(question)))})) {}

  [[nodiscard]] bool has_arrived() const override { return job_.get()["isDone"].is_truthy(); }

  /// A worker cannot be waited for. So if it has not answered, or could not, this thread does the work.
  Transpiled get() override {
    const page::js::Value given = job_.get()["answer"];
    if (!given.is_truthy()) return transpile_here(script_, kernel_, request_);
    std::string answer(given.length(), '\0');
    page::call(page::view_of(std::as_bytes(std::span(answer))), "set", {given});
    Transpiled transpiled;
    std::vector<Diagnostic> errors;
    Archive::load(answer, transpiled.plan, errors);
    if (!errors.empty()) throw CompileError(std::move(errors));
    return transpiled;
  }

 private:
  Script script_;
  Entry kernel_;
  Request request_;
  page::Kept job_;
};

/// What the worker is doing for operations that were abandoned, by question. Each asks the same again.
std::map<std::string, TranspilingWorker> awaited;

/// In the worker: a question, and then its answer.
std::string message;

std::string answer_to(std::string_view question) {
  Script::Origin origin;
  std::size_t kernel = 0;
  Request request;
  Archive::load(question, origin, kernel, request);
  Plan plan;
  std::vector<Diagnostic> errors;
  try {
    const Script script = std::visit([](auto& sources) { return Script(std::move(sources)); }, origin);
    plan = compile_plan(script, script.entries().at(kernel), request);
  } catch (const CompileError& error) {
    errors = error.diagnostics();
  }
  return Archive::save(plan, errors);
}

}  // namespace

void before_waiting() {
  if (!page::may_block) throw NotReady();
}

Transpiled transpile(const Script& script, const Entry& kernel, const Request& request) {
  if (page::may_block && awaited.empty()) return transpile_here(script, kernel, request);
  const std::string question = question_for(script, kernel, request);
  if (!page::may_block && !awaited.try_emplace(question, script, kernel, request, question).first->second.has_arrived())
    throw NotReady();
  const auto job = awaited.extract(question);
  return job ? job.mapped().get() : transpile_here(script, kernel, request);
}

std::unique_ptr<Transpiling> transpile_in_background(const Script& script, const Entry& kernel,
                                                     const Request& request) {
  return std::make_unique<TranspilingWorker>(script, kernel, request, question_for(script, kernel, request));
}

std::string save_shader(const std::string& text) {
  page::call(page::host(), "showShader", {page::engine.text(text)});
  return "is in the console";
}

// The worker's side. It asks for room, writes a question there, has it answered, and reads the answer.

extern "C" EMSCRIPTEN_KEEPALIVE char* message_of_size(std::size_t size) {
  message.resize(size);
  return message.data();
}

/// Gives the answer's size.
extern "C" EMSCRIPTEN_KEEPALIVE std::size_t answer_message() {
  message = answer_to(message);
  return message.size();
}

}  // namespace kernelc::runtime
