#pragma once
#include <optional>
#include <string>
#include <utility>

inline void soil_stack() {
  volatile unsigned char bytes[4096];
  for (auto& byte : bytes) byte = 0x5A;
}

inline std::optional<std::string> name() { return "a name that is too long to be inline"; }
inline std::pair<int, std::optional<std::string>> entry() { return {1, "tea"}; }
inline std::optional<std::optional<std::string>> unset() { return std::make_optional(std::optional<std::string>()); }
