// Runs the fuzzer's cases in one process, since starting a driver takes longer than a small kernel does.
// It reads a case as a line of JSON, and answers with one. lib/runners.js is the other end.
#include <cmath>
#include <iostream>
#include <kernelc/kernelc.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace {

using namespace kernelc;
using Json = nlohmann::json;

double number_from(const Json& value) {
  return value.is_string() ? std::stod(value.get<std::string>()) : value.get<double>();
}

Json to_json(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

HostArray array_from(const Json& given) {
  HostArray array(element_named(given["element"].get<std::string>()).value(), given["shape"].get<Shape>());
  for (std::size_t i = 0; i < array.size(); ++i) array.set(i, number_from(given["values"][i]));
  return array;
}

Json to_json(const HostArray& array) {
  Json values = Json::array();
  for (std::size_t i = 0; i < array.size(); ++i) {
    values.push_back(to_json(array.element() == Element::unorm8 ? std::round(array.get(i) * 255) : array.get(i)));
  }
  return {{"shape", array.shape()}, {"values", values}};
}

KernelOptions options_from(const Json& given) {
  static const std::map<std::string, Bounds> bounds{
      {"nan", Bounds::nan}, {"zero", Bounds::zero}, {"clamp", Bounds::clamp}, {"error", Bounds::error}};
  KernelOptions options{.precision = given.value("precision", "") == "double" ? Precision::double_ : Precision::single,
                        .bounds = bounds.at(given.value("bounds", "nan")),
                        .result = element_named(given.value("result", ""))};
  for (const Json& constant : given["constants"]) {
    ConstantValue& value = options.constants[constant["name"]];
    if (constant.contains("element")) {
      value = array_from(constant);
    } else {
      value = constant["value"].is_boolean() ? Constant::of(constant["value"].get<bool>())
                                             : Constant::of(number_from(constant["value"]));
    }
  }
  return options;
}

Argument argument_from(const Device& device, const Json& given) {
  if (given.contains("element")) return device.upload(array_from(given));
  return given["value"].is_boolean() ? Argument(given["value"].get<bool>())
                                     : Argument::number(number_from(given["value"]));
}

Json run(const Device& device, const Json& given) {
  const Kernel kernel = device.compile(given["source"].get<std::string>(), options_from(given));
  Arguments arguments;
  for (const Json& argument : given["args"]) arguments.positional.push_back(argument_from(device, argument));
  const Shape size = given["size"];

  Json outputs;
  for (const auto& [name, array] : kernel.run(arguments, {.grid = Grid(size)}))
    outputs[name] = to_json(array.download());
  std::string remarks;
  for (const Build& build : kernel.builds()) {
    for (const Diagnostic& remark : build.remarks) remarks += render(remark);
  }
  return {{"outputs", outputs}, {"remarks", remarks}};
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Backend> backends{
      {"fragment", Backend::fragment}, {"compute", Backend::compute}, {"webgpu", Backend::webgpu}};
  const std::map<std::string, Tune> modes{
      {"off", Tune::off}, {"auto", Tune::automatic}, {"always", Tune::always}, {"search", Tune::search}};
  if (argc != 2 || !backends.contains(argv[1])) {
    std::cerr << "usage: fuzz_batch fragment|compute|webgpu < cases\n";
    return 2;
  }
  std::map<Tune, Device> devices;
  for (std::string line; std::getline(std::cin, line);) {
    Json answer;
    try {
      const Json given = Json::parse(line);
      const DeviceOptions options{
          .backend = backends.at(argv[1]), .tune = modes.at(given["tune"]), .on_diagnostic = [](const Diagnostic&) {}};
      answer = run(devices.try_emplace(options.tune, options).first->second, given);
    } catch (const std::exception& error) {
      answer = {{"error", error.what()}};
    }
    std::cout << answer.dump(-1, ' ', false, Json::error_handler_t::replace) << std::endl;
  }
}
