#pragma once

#include "gbench/point.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace gbench {

enum class Code : std::uint8_t {
  /// Kernels that gbench launches: `__global__ void f(Arguments)`, or on the CPU
  /// `void f(const Arguments*)`.
  kernels,
  /// Host code that calls a vendor's GPU library: `const char* f(const Arguments*, void* stream)`,
  /// which returns null or an error text.
  vendor_library,
  /// A Python function that takes the constants and returns a kernel, whose argument is Arrays.
  python,
  /// Runs on the host, whatever the device: `void f(const Arguments*)`.
  host,
};

/// A function that the benchmark calls, and the struct that it passes.
struct EntryPoint {
  std::string name;
  std::string argument;
  /// The host's size of the struct, or 0 if the function needs nothing from it.
  std::size_t argument_bytes = 0;
};

/// A file under kernels/ and the constants that specialise it.
///
/// Users keep edited copies of released files for --kernel-dir. So the entry points, constants,
/// arguments and launch shape of a released file never change. A kernel that needs others goes into
/// a new file, and its benchmark runs the earlier one wherever `keeps_earlier_kernel` says so.
struct Program {
  std::string file;
  /// Each constant becomes a #define. Text goes in as it is, and switches as true or false.
  std::vector<std::pair<std::string, Value>> constants{};
  Names flags{};
  Code code = Code::kernels;
  /// --kernel-dir and --compiler-flags do not apply to a trusted program, such as a verifier or a
  /// timer.
  bool trusted = false;
  /// An edited file that lacks one of these, or gives it another argument, does not compile.
  std::vector<EntryPoint> entry_points{};

  /// `gbench kernel` sets these to the user's file, and to the text from it that follows `file`.
  std::string user_file{};
  std::string user_text{};
  /// A C++ expression for the one GPU kernel to load, whose symbol only the compiler knows.
  std::string kernel_expression{};
};

/// Whether the point's --kernel-dir has the file `earlier`, and lacks the one that has replaced it.
bool keeps_earlier_kernel(const Point& point, const std::string& earlier,
                          const std::string& replacement);

} // namespace gbench
