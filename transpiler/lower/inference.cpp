#include "lower/inference.hpp"

#include <utility>

namespace kernelc::lower {

void Inference::run_to_fixed_point(const std::function<void()>& round) {
  for (round(); std::exchange(is_stale_, false) || !revised_.empty(); round()) {
    std::erase_if(findings_, [](const auto& answer) { return !answer.second; });
    // The shapes that variables took under an earlier guess no longer hold.
    if (!revised_.empty()) shapes_.clear();
    for (const auto& [parameter, type] : std::exchange(revised_, {})) guesses_[parameter] = type;
  }
}

void Inference::learn(const Finding& finding) {
  bool& answer = findings_.try_emplace(finding, true).first->second;
  if (!std::exchange(answer, true)) is_stale_ = true;
}

void Inference::learn_shapes(Site variable, std::vector<Value> samples) {
  shapes_[variable] = std::move(samples);
  is_stale_ = true;
}

const ParameterType& Inference::guess(int parameter, const ParameterType& first) {
  return guesses_.try_emplace(parameter, first).first->second;
}

bool Inference::guess_array(const Value& value, int length) {
  const int parameter = value.is<Cell>() ? value.as<Cell>()->store->guess : value.is<Scalar>() ? value.as<Scalar>()->guess : -1;
  if (parameter < 0 || guesses_.at(parameter).rank == max_input_rank) return false;
  ParameterType& type = revise(parameter);
  type.kind = ParameterType::Kind::array;
  type.rank = std::max(type.rank, guesses_.at(parameter).rank + 1);
  if (length != 0) type.last_axis = length;
  return true;
}

void Inference::guess_alike(const Value& first, const Value& second) {
  for (const auto& [number, array] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    if (!guesses_boldly_ || category_of(*array) != Category::array) continue;
    const int length = local_length(*array).value_or(0);
    guess_array(*number, length <= max_short_axis ? length : 0);
  }
}

}  // namespace kernelc::lower
