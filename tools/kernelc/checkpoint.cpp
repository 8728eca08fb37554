#include "checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <regex>

#include "world.hpp"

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
    if (const std::optional<DataFile> file = data_file(flag.text)) {
      if (std::error_code unknown; file->path == "-" || fs::is_other(file->path, unknown))
        throw UsageError(fmt::format("--checkpoint needs '{}' to come from a file, and not from a pipe", flag.name));
      value["checksum"] = checksum_of_file(file->path);
    }
    if (flag.element) value["type"] = info(*flag.element).name;
    for (const auto& [column, element] : flag.field_elements) value["columns"][column] = info(element).name;
  }
  return values;
}

/// What is not here may change, such as the number of steps, of devices and of ranks.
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

std::string difference_in(const std::string& key, const nlohmann::json& saved, const nlohmann::json& now) {
  if (key == "source") return "whose source files had other text";
  if (key == "-o") return saved ? "whose time series went to a file" : "whose time series was printed";
  if (key != "--arg" && key != "--const") return "with another " + key;
  for (const auto& [name, value] : now.items()) {
    if (saved.contains(name) && saved.at(name) != value) return fmt::format("with other data for '{}'", name);
  }
  return fmt::format("with other {} flags", key);
}

/// Waits until a file, or the names in a folder, would outlast a power cut.
void flush_to_disk(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  close(file);
  if (error != 0 && error != EINVAL)
    throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
}

std::string folder_of_arrays(std::int64_t steps_done) { return fmt::format("checkpoint-{}", steps_done); }

/// The index comes last, so that it never names a file that is not on the disk. Only then do older arrays go, and with
/// them whatever a killed run left half written.
void commit_index(const fs::path& folder, const std::string& own_arrays, const std::string& index) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / own_arrays)) flush_to_disk(entry.path());
  flush_to_disk(folder / own_arrays);
  WatchedFiles files;
  OutputFile& file = files.open(folder / index_name);
  file.write(index);
  file.close();
  flush_to_disk(file.temporary());
  files.commit();
  flush_to_disk(folder);
  static const std::regex of_arrays(R"(checkpoint-\d+)");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name != own_arrays && std::regex_match(name, of_arrays)) fs::remove_all(entry.path());
  }
}

Blocks open_saved(const fs::path& folder, const nlohmann::json& saved) {
  const std::string file = fs::path(saved.at("file").get<std::string>()).filename();
  if (!fs::exists(folder / file))
    throw Error(fmt::format("{} is missing\nhelp: to start afresh, remove {}", (folder / file).string(),
                            folder.parent_path().string()));
  return open_saved_npy(folder / file, element_named(saved.at("element").get<std::string>()).value(),
                        saved.at("shape"));
}

/// Calls `read`, and reports an error in the JSON as a damaged index. The parser's own message would not help a user.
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

struct StateArray {
  std::string argument;
  /// Its index among the arrays of the argument as first given. Empty if the array is a result that was fed back.
  std::optional<std::size_t> part;
  Array array;
};

/// Those that were fed come last, since one of them may be an array that another argument started with.
std::vector<StateArray> state_in(const Arguments& first, const Arguments& next,
                                 const std::function<bool(const std::string&)>& may_change) {
  std::vector<StateArray> state;
  std::vector<StateArray> fed;
  for (const auto& [name, argument] : next.named) {
    const std::vector<Array> arrays = arrays_in(argument);
    if (argument.array() != argument_called(first, name).array()) {
      fed.push_back({name, std::nullopt, argument.array()});
    } else if (may_change(name)) {
      for (std::size_t part = 0; part < arrays.size(); ++part) {
        if (arrays[part]) state.push_back({name, part, arrays[part]});
      }
    }
  }
  state.insert(state.end(), fed.begin(), fed.end());
  return state;
}

}  // namespace

Checkpoints::Checkpoints(const Options& options, const Sources& sources)
    : options_(options), folder_(options.checkpoint_folder), identity_(as_text(identity_of(options, sources))) {
  const fs::path index = folder_ / index_name;
  saved_ = from_first_rank([&] {
    make_folder(folder_);
    WatchedFiles().open(index);  // It throws now if the index could not be written later.
    return fs::exists(index) ? read_text(index, SIZE_MAX) + "\n" : "";  // Even an empty file gives some text.
  });
  if (saved_.empty()) return;
  reading(index, [&] {
    const auto saved = nlohmann::json::parse(saved_);
    if (saved.at("version") != checkpoint_version) throw Error(index.string() + " is from a later release of kernelc");
    const auto identity = nlohmann::json::parse(identity_);
    for (const auto& [key, value] : identity.items()) {
      if (saved.at("run").at(key) == value) continue;
      throw Error(
          fmt::format("{} has the checkpoint of a run {}\nhelp: to start afresh, remove that folder or name another",
                      folder_.string(), difference_in(key, saved.at("run").at(key), value)));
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
  const fs::path folder = folder_ / folder_of_arrays(steps_done_);
  return reading(folder_ / index_name, [&] {
    const auto saved = nlohmann::json::parse(saved_);
    kernel.set_run_counts(saved.at("run_counts"));
    const Arguments first = arguments;
    std::map<std::string, Array> by_file;
    for (const nlohmann::json& each : saved.at("arrays")) {
      const std::string name = each.at("argument");
      const bool was_fed = !each.contains("part");
      Array& array = by_file[each.at("file")];
      if (!array) {
        Blocks blocks = open_saved(folder, each);
        blocks.facts = {each.at("whole_bits"), static_cast<Booleans>(each.at("booleans").get<int>()),
                        each.at("is_plain")};
        array = was_fed ? kernel.device().empty(blocks.element, blocks.shape)
                        : arrays_in(argument_called(first, name)).at(each.at("part"));
        blocks.upload_to(array);
      }
      if (was_fed) arguments.set(name, Argument(array).in_place_of(argument_called(first, name)));
    }
    NamedArrays series;
    for (const nlohmann::json& each : saved.at("series")) {
      const Blocks blocks = open_saved(folder, each);
      series.emplace_back(each.at("output"), blocks.make({0, blocks.shape.at(0)}));
    }
    return series;
  });
}

void Checkpoints::save(std::int64_t steps_done, const Kernel& kernel, const Arguments& first, const Arguments& next,
                       const std::function<bool(const std::string&)>& may_change, const NamedArrays& series) const {
  const fs::path folder = folder_ / folder_of_arrays(steps_done);
  if (is_first_rank()) make_folder(folder);
  nlohmann::json index{{"version", checkpoint_version},
                       {"run", nlohmann::json::parse(identity_)},
                       {"steps", steps_done},
                       {"run_counts", kernel.run_counts()},
                       {"arrays", nlohmann::json::array()},
                       {"series", nlohmann::json::array()}};
  const auto describe = [](const std::string& file, const auto& array) {
    return nlohmann::json{{"file", file}, {"element", info(array.element()).name}, {"shape", array.shape()}};
  };

  WatchedFiles files;
  std::vector<Array> written;  // Arguments that share an array share its file, and so will share it again.
  for (const auto& [name, part, array] : state_in(first, next, may_change)) {
    const std::size_t number = std::ranges::find(written, array) - written.begin();
    const std::string file = fmt::format("array-{}.npy", number);
    if (number == written.size()) write_blocks(files, folder / file, written.emplace_back(array), array.element());
    const ArrayFacts facts = array.facts();
    nlohmann::json& saved = index["arrays"].emplace_back(describe(file, array));
    saved.update({{"argument", name},
                  {"whole_bits", facts.whole_bits},
                  {"booleans", static_cast<int>(facts.booleans)},
                  {"is_plain", facts.is_plain}});
    if (part) saved["part"] = *part;
  }
  if (is_first_rank()) {
    for (const auto& [output, rows] : series) {
      const std::string file = fmt::format("series-{}.npy", index["series"].size());
      index["series"].emplace_back(describe(file, rows))["output"] = output;
      write_array(files.open(folder / file), Format::npy, rows);
    }
    files.commit();
    commit_index(folder_, folder.filename(), as_text(index));
  }
  wait_for_ranks();
}

}  // namespace kernelc::command
