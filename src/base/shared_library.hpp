#pragma once

#include <string>

namespace gbench {

/// A shared object that stays loaded for good: OpenMP's threads and the GPU runtimes' exit
/// handlers outlive any scope that could unload it.
class SharedLibrary {
public:
  /// Throws PointFailure, as does a missing symbol.
  explicit SharedLibrary(const std::string& name);

  template <class Pointer>
  Pointer symbol(const char* name) const {
    return reinterpret_cast<Pointer>(address(name));
  }

private:
  void* address(const char* name) const;

  void* handle_;
};

} // namespace gbench

#define GBENCH_QUOTE(text) #text
/// Vendors' headers rename functions by macro, so the name is quoted after expansion.
#define GBENCH_EXPAND_AND_QUOTE(text) GBENCH_QUOTE(text)

/// A function of `library` with the type that its header declares, looked up on first use.
#define GBENCH_SYMBOL(library, function)                                                           \
  [] {                                                                                             \
    static const auto symbol_ =                                                                    \
        (library).template symbol<decltype(&(function))>(GBENCH_EXPAND_AND_QUOTE(function));       \
    return symbol_;                                                                                \
  }()
