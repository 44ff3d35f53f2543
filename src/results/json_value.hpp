#pragma once

#include "gbench/value.hpp"

#include <nlohmann/json.hpp>

namespace gbench {

using Json = nlohmann::ordered_json;

inline Json json_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::is_same_v<T, Unset>) {
          return nullptr;
        } else if constexpr (std::is_same_v<T, ByteCount>) {
          return held.bytes;
        } else {
          return held;
        }
      },
      value);
}

/// Bytes that are not UTF-8, as a file name may hold, are replaced.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace gbench
