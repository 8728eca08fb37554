// Plain data as bytes, to pass between two instances of this module. They agree on every type, so the bytes carry no
// names or versions. Equal values give equal bytes.
#pragma once

#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <variant>

#include "kernelc/diagnostic.hpp"

namespace kernelc::page {

/// It either writes values or reads them, so that one function describes a type for both.
class Archive {
 public:
  template <class... Values>
  static std::string save(const Values&... values) {
    Archive archive;
    (archive.transfer(const_cast<Values&>(values)), ...);
    return std::move(archive.written_);
  }

  template <class... Values>
  static void load(std::string_view bytes, Values&... values) {
    Archive archive;
    archive.unread_ = bytes;
    (archive.transfer(values), ...);
  }

 private:
  void transfer_bytes(void* data, std::size_t count) {
    if (!unread_) return void(written_.append(static_cast<const char*>(data), count));
    std::memcpy(data, unread_->data(), count);
    unread_->remove_prefix(count);
  }

  /// Gives the number that was written, when reading.
  std::size_t transfer_count(std::size_t count) {
    transfer(count);
    return count;
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { *value; }) {
      if (value) throw InternalError("a pointer cannot go to a worker");
    } else if constexpr (std::ranges::range<T>) {
      if constexpr (requires { value.resize(0); }) value.resize(transfer_count(value.size()));
      for (auto& item : value) transfer(item);
    } else {
      // This is C++26, which Emscripten's compiler has. It keeps each struct's fields from being listed again here.
      auto& [... fields] = value;
      (transfer(fields), ...);
    }
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    if (transfer_count(value.has_value()) == 0) return;
    transfer(unread_ ? value.emplace() : *value);
  }

  template <class Key, class T>
  void transfer(std::map<Key, T>& map) {
    std::vector<std::pair<Key, T>> pairs(map.begin(), map.end());
    transfer(pairs);
    if (unread_) map.insert(pairs.begin(), pairs.end());
  }

  template <class... Ts>
  void transfer(std::variant<Ts...>& value) {
    const std::size_t chosen = transfer_count(value.index());
    std::size_t position = 0;
    ((position++ == chosen ? transfer(unread_ ? value.template emplace<Ts>() : std::get<Ts>(value)) : void()), ...);
  }

  std::string written_;
  std::optional<std::string_view> unread_;
};

}  // namespace kernelc::page
