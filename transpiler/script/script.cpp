#include "kernelc/script.hpp"

#include <fmt/format.h>

#include "kernelc/wording.hpp"
#include "script/program.hpp"

namespace kernelc {

std::string grid_remedy() { return "give the grid with " + spell(Setting::grid); }

std::string call_form(const Entry& entry) {
  return fmt::format("{}({})", entry.name.empty() ? "function" : entry.name, fmt::join(entry.parameters, ", "));
}

Script::Script(std::vector<SourceFile> files, const Resolver& resolver)
    : program_(std::make_shared<const script::Program>(std::move(files), resolver)) {}

const std::vector<Entry>& Script::entries() const { return program_->entries(); }

std::vector<Entry> Script::roots() const { return program_->roots(); }

const Entry& Script::find(std::string_view selector) const { return program_->find(selector); }

void Script::check_pipeline(const Entry& pipeline) const { program_->check_pipeline(pipeline); }

PipelineValue Script::run_pipeline(const Entry& pipeline, std::vector<PipelineValue> arguments,
                                   const Constants& constants, const KernelRunner& run) const {
  return program_->run_pipeline(pipeline, std::move(arguments), constants, run);
}

}  // namespace kernelc
