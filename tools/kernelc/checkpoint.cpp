#include "checkpoint.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "job.hpp"

namespace kernelc::command {
namespace {

namespace fs = std::filesystem;

constexpr int checkpoint_version = 1;
constexpr const char* index_name = "checkpoint.json";

std::string as_text(const nlohmann::json& json) {
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

nlohmann::json values_of(const std::vector<Assignment>& flags) {
  nlohmann::json values = nlohmann::json::object();
  for (const Assignment& flag : flags) {
    nlohmann::json& value = values[flag.name] = {{"value", flag.text}};
    if (flag.element) value["type"] = info(*flag.element).name;
    for (const auto& [column, element] : flag.field_elements) value["columns"][column] = info(element).name;
  }
  return values;
}

/// The keys stand in messages. What is not here may change, such as the number of steps, of devices and of ranks.
nlohmann::json identity_of(const Options& options, const Sources& sources) {
  const KernelOptions& kernel = options.kernel;
  nlohmann::json identity{{"--kernel", kernel.kernel},
                          {"--arg", values_of(options.arguments)},
                          {"--const", values_of(options.constants)},
                          {"--precision", kernel.precision == Precision::single ? "single" : "double"},
                          {"--bounds", std::array{"nan", "zero", "clamp", "error"}.at(static_cast<int>(kernel.bounds))},
                          {"--seed", kernel.seed ? std::to_string(*kernel.seed) : ""},
                          {"--counter", options.stepping.counter},
                          {"--feed", nlohmann::json::object()},
                          {"--reduce", nlohmann::json::array()}};
  for (const fs::path& file : sources.files) identity["source"].push_back(read_text(file, SIZE_MAX));
  identity["--size"][""] = options.run.grid.sizes();
  for (const auto& [name, grid] : options.run.grids) identity["--size"][name] = grid.sizes();
  identity["--result-type"][""] = kernel.result ? info(*kernel.result).name : "";
  for (const auto& [name, element] : kernel.results) identity["--result-type"][name] = info(element).name;
  for (const Feed& feed : options.stepping.feeds) identity["--feed"][feed.argument] = feed.output;
  for (const Reduction& reduction : options.reductions)
    identity["--reduce"].push_back(fmt::format("{}={}", reduction.output, name_of(reduction.statistic)));
  // A time series has rows at these steps, which are kept only if they go to a file.
  const bool has_series = !options.reductions.empty() && options.stepping.every > 0;
  identity["--every"] = has_series ? options.stepping.every : 0;
  identity["-o"] = has_series && !options.outputs.empty();
  return identity;
}

Blocks open_saved(const fs::path& folder, const nlohmann::json& saved) {
  const std::string file = fs::path(saved.at("file").get<std::string>()).filename();
  return open_saved_npy(folder / file, element_named(saved.at("element").get<std::string>()).value(),
                        saved.at("shape"));
}

/// It would be lost on a user which of JSON's rules a damaged index breaks.
template <class Read>
auto reading(const fs::path& index, const Read& read) {
  const auto damaged = [&] {
    return Error(fmt::format("{} is damaged\nhelp: remove it to start afresh", index.string()));
  };
  try {
    return read();
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  } catch (const std::bad_optional_access&) {
    throw damaged();
  } catch (const std::out_of_range&) {
    throw damaged();
  }
}

Argument argument_called(const Arguments& arguments, const std::string& name) {
  const auto found = std::ranges::find(arguments.named, name, &Arguments::Named::first);
  return found != arguments.named.end() ? found->second : Argument();
}

/// Its own array, which an object lacks, and then those of its parts.
std::vector<Array> arrays_in(const Argument& argument) {
  std::vector<Array> arrays{argument.array()};
  for (const Argument& part : argument.parts()) arrays.push_back(part.array());
  return arrays;
}

}  // namespace

Checkpoints::Checkpoints(const Options& options, const Sources& sources)
    : options_(options), folder_(options.checkpoint_folder), identity_(as_text(identity_of(options, sources))) {
  const fs::path index = folder_ / index_name;
  saved_ = from_first_rank([&] {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (error) throw Error(fmt::format("cannot make the folder {}: {}", folder_.string(), error.message()));
    WatchedFiles().open(index);
    return fs::exists(index) ? read_text(index, SIZE_MAX) + "\n" : "";
  });
  if (saved_.empty()) return;
  reading(index, [&] {
    const auto saved = nlohmann::json::parse(saved_);
    if (saved.at("version") != checkpoint_version) throw Error(index.string() + " is from a later release of kernelc");
    const auto identity = nlohmann::json::parse(identity_);
    for (const auto& [key, value] : identity.items()) {
      if (saved.at("run").at(key) == value) continue;
      throw Error(fmt::format(
          "{} has the checkpoint of a run with another {}\nhelp: give the same as before, or another folder",
          folder_.string(), key));
    }
    steps_done_ = saved.at("steps");
  });
  if (steps_done_ >= options.stepping.steps) {
    throw Error(fmt::format("the checkpoint in {} has done {} steps, so --steps must be more than that",
                            folder_.string(), steps_done_));
  }
}

/// The last step always runs after a checkpoint, since it alone gives the outputs that feed nothing.
bool Checkpoints::is_due(std::int64_t steps_done) const {
  return steps_done % options_.checkpoint_every == 0 || steps_done + 1 == options_.stepping.steps;
}

NamedArrays Checkpoints::restore(const Kernel& kernel, Arguments& arguments) const {
  if (saved_.empty()) return {};
  return reading(folder_ / index_name, [&] {
    const auto saved = nlohmann::json::parse(saved_);
    kernel.set_run_counts(saved.at("run_counts"));
    for (const nlohmann::json& each : saved.at("arrays")) {
      Blocks blocks = open_saved(folder_, each);
      blocks.facts = {each.at("whole_bits"), static_cast<Booleans>(each.at("booleans").get<int>()),
                      each.at("is_plain")};
      const std::string name = each.at("argument");
      const Argument first = argument_called(arguments, name);
      const bool was_fed = !each.contains("part");
      Array array =
          was_fed ? kernel.device().empty(blocks.element, blocks.shape) : arrays_in(first).at(each.at("part"));
      if (!array || array.element() != blocks.element || array.shape() != blocks.shape)
        throw Error(fmt::format("'{}' has another type or shape than in the checkpoint in {}", name, folder_.string()));
      blocks.upload_to(array);
      if (was_fed) arguments.set(name, Argument(array).in_place_of(first));
    }
    NamedArrays series;
    for (const nlohmann::json& each : saved.at("series")) {
      const Blocks blocks = open_saved(folder_, each);
      series.emplace_back(each.at("output"), blocks.make({0, blocks.shape.at(0)}));
    }
    return series;
  });
}

void Checkpoints::save(std::int64_t steps_done, const Kernel& kernel, const Arguments& first, const Arguments& next,
                       const std::function<bool(const std::string&)>& may_change, const NamedArrays& series) const {
  nlohmann::json index{{"version", checkpoint_version},
                       {"run", nlohmann::json::parse(identity_)},
                       {"steps", steps_done},
                       {"run_counts", kernel.run_counts()},
                       {"arrays", nlohmann::json::array()},
                       {"series", nlohmann::json::array()}};
  std::set<std::string> names;
  const auto add = [&](const char* list, const auto& array) -> nlohmann::json& {
    const std::string name = *names.insert(fmt::format("checkpoint-{}-{}.npy", steps_done, names.size())).first;
    return index[list].emplace_back(
        nlohmann::json{{"file", name}, {"element", info(array.element()).name}, {"shape", array.shape()}});
  };

  WatchedFiles files;
  for (const auto& [name, argument] : next.named) {
    const bool was_fed = argument.array() != argument_called(first, name).array();
    const std::vector<Array> arrays = arrays_in(argument);
    for (std::size_t part = 0; part < arrays.size(); ++part) {
      const Array& array = arrays[part];
      if (!array || (!was_fed && !may_change(name))) continue;
      nlohmann::json& saved = add("arrays", array);
      const ArrayFacts facts = array.facts();
      saved.update({{"argument", name},
                    {"whole_bits", facts.whole_bits},
                    {"booleans", static_cast<int>(facts.booleans)},
                    {"is_plain", facts.is_plain}});
      if (!was_fed) saved["part"] = part;
      write_blocks(files, folder_ / saved["file"].get<std::string>(), array, array.element());
    }
  }
  if (is_first_rank()) {
    for (const auto& [output, rows] : series) {
      nlohmann::json& saved = add("series", rows);
      saved["output"] = output;
      write_array(files.open(folder_ / saved["file"].get<std::string>()), Format::npy, rows);
    }
    files.open(folder_ / index_name).write(as_text(index));  // Last, so that it never names a file that is not there.
    files.commit();
    static const std::regex array_name(R"(checkpoint-\d+-\d+\.npy)");
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const std::string name = entry.path().filename();
      if (!names.contains(name) && std::regex_match(name, array_name)) fs::remove(entry.path());
    }
  }
  wait_for_ranks();
}

}  // namespace kernelc::command
