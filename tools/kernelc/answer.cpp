#include "answer.hpp"

#include <algorithm>
#include <cmath>

#include "world.hpp"

namespace kernelc::command {
namespace {

bool may_become_floats(Element element) { return element != Element::f32 && info(element).bytes >= sizeof(float); }

/// The library widens a result that a float may not hold. This gives floats back, if they hold every value after all.
HostArray as_floats_if_exact(const HostArray& result) {
  if (!may_become_floats(result.element())) return result;
  HostArray floats(Element::f32, result.shape());
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double value = result.get(i);
    if (static_cast<float>(value) != value && !std::isnan(value)) return result;
    floats.set(i, value);
  }
  return floats;
}

/// An integer type wraps each value, as JavaScript's typed array does.
HostArray converted(const HostArray& array, Element element) {
  const ElementInfo& type = info(element);
  const double period = type.high - type.low + 1;
  HostArray result(element, array.shape());
  for (std::size_t i = 0; i < array.size(); ++i) {
    double value = array.get(i);
    if (type.is_integer || element == Element::i53) value = std::trunc(value);
    if (type.is_integer) {
      value = std::fmod(value, period);
      value += value < type.low ? period : value > type.high ? -period : 0;
    }
    result.set(i, value);
  }
  return result;
}

HostArray mean_of(const HostArray& sum, double cells) {
  HostArray mean(sum.element() == Element::f32 ? Element::f32 : Element::f64, {});
  mean.set(0, sum.get(0) / cells);
  return mean;
}

}  // namespace

Download::Download(Answer answer, const std::function<bool(const std::string&)>& is_wanted,
                   std::map<std::string, std::string> kept_by_path)
    : answer_(std::move(answer)), kept_by_path_(std::move(kept_by_path)) {
  for (const auto& [name, array] : answer_.outputs) {
    if (!is_wanted(name)) continue;
    arrays_.emplace_back(name, array.download_async());
    bytes_ += array.size() * info(array.element()).bytes;
  }
  std::erase_if(answer_.outputs.arrays, [&](const Outputs::Named& output) {
    return std::ranges::none_of(kept_by_path_, [&](const auto& kept) { return kept.second == output.first; });
  });
}

NamedArrays Download::get() {
  if (answer_.verdict) answer_.verdict();
  NamedArrays arrays;
  for (auto& [name, download] : arrays_) {
    HostArray array = download.get();
    if (answer_.conversions.contains(name)) array = converted(array, answer_.conversions.at(name));
    if (answer_.cells > 0 && name == "result") array = mean_of(array, answer_.cells);
    arrays.emplace_back(name, std::move(array));
  }
  return arrays;
}

void Download::write_in_blocks(WatchedFiles& files, const std::string& path, const std::string& output) const {
  const Array& array = answer_.outputs[output];
  if (const auto conversion = answer_.conversions.find(output); conversion != answer_.conversions.end()) {
    const Element element = conversion->second;
    return write_blocks(files, path, array, element, [&](const HostArray& block) { return converted(block, element); });
  }
  bool becomes_floats = answer_.untyped.contains(output) && may_become_floats(array.element());
  if (becomes_floats) {
    array.download_blocks([&](Rows /*rows*/, const HostArray& block) {
      becomes_floats = becomes_floats && as_floats_if_exact(block).element() == Element::f32;
    });
    becomes_floats = union_of_ranks(becomes_floats ? 0 : 1) == 0;
  }
  if (becomes_floats) return write_blocks(files, path, array, Element::f32, as_floats_if_exact);
  write_blocks(files, path, array, array.element());
}

NamedArrays narrowed(NamedArrays arrays, const std::set<std::string>& untyped) {
  for (auto& [name, array] : arrays) {
    if (untyped.contains(name)) array = as_floats_if_exact(array);
  }
  return arrays;
}

}  // namespace kernelc::command
