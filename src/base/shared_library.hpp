#pragma once

#include <memory>
#include <string>

namespace gbench {

/// A loaded shared object. Copies share it.
class SharedLibrary {
public:
  /// The library is never unloaded, since a GPU runtime's exit handlers outlive any scope that
  /// could unload it. Throws PointFailure, as does a missing symbol.
  explicit SharedLibrary(const std::string& name);
  /// The library is unloaded with the last copy. Only the library that defines `runtime_symbol` for
  /// it stays, as OpenMP's must while its threads live.
  SharedLibrary(const std::string& name, const char* runtime_symbol);

  template <class Pointer>
  Pointer symbol(const char* name) const {
    return reinterpret_cast<Pointer>(address(name));
  }

private:
  void* address(const char* name) const;

  std::shared_ptr<void> handle_;
};

/// Returns the path of the loaded library that holds this address.
std::string library_file_of(const void* address);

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
