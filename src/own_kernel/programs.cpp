#include "own_kernel/programs.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "gbench/options.hpp"
#include "own_kernel/defaults.hpp"
#include "own_kernel/program_text.hpp"
#include "own_kernel/source_lines.hpp"

#include <algorithm>

namespace gbench::own {
namespace {

/// Spells an option's value in C++.
std::string cpp_text(const Value& value) {
  std::string text = to_text(value);
  if (std::holds_alternative<double>(value) && text.find_first_of(".e") == std::string::npos) {
    return text + ".0";
  }
  const ElementType* type = find_type(text);
  if (type == nullptr || (type->name != lower(text) && !type->is_half())) {
    return text;
  }
  // A cast such as T(1) needs a name of one word.
  return contains(type->cpp_name, " ") ? "gbench::" + type->name : type->cpp_name;
}

/// Returns only the macros that the view mentions, so that one program serves all values of the
/// others.
Macros macros_for(const KernelFile& file, const SourceView& view, const Point& point) {
  Macros macros;
  for (const DeclaredOption& option : file.options) {
    if (option.is_macro && view.mentions(option.name())) {
      macros.push_back({option.name(), cpp_text(point.value(*option.parameter)), option.where});
    }
  }
  return macros;
}

/// Returns the rival's name, with the values of the options that its template arguments use.
std::string function_of(const Instance& instance, const Point& point) {
  const std::string& name = instance.rival.name;
  std::string text;
  std::size_t done = 0;
  for_each_identifier(name, [&](std::size_t place, std::string_view word) {
    const DeclaredOption* option = instance.file.option(word);
    const bool is_argument = place > name.find('<');
    text += name.substr(done, place - done);
    if (option != nullptr && (is_argument || option->is_macro)) {
      text += cpp_text(point.value(*option->parameter));
    } else {
      text += is_argument && !instance.file.view_for(instance.rival).identifiers.contains(word)
                  ? cpp_text(std::string(word))
                  : word;
    }
    done = place + word.size();
  });
  return text + name.substr(done);
}

bool includes(const SourceView& view, std::string_view header_start) {
  return std::ranges::any_of(
      view.lines, [&](const ViewLine& line) { return line.header.starts_with(header_start); });
}

Names library_flags(const SourceView& view) {
  static const std::vector<std::pair<std::string, std::string>> libraries{
      {"cublas", "cublas"},      {"cublasLt", "cublasLt"}, {"cusparse", "cusparse"},
      {"cufft", "cufft"},        {"cusolver", "cusolver"}, {"curand.h", "curand"},
      {"hipblas", "hipblas"},    {"rocblas", "rocblas"},   {"hipsparse", "hipsparse"},
      {"rocsparse", "rocsparse"}};
  Names flags;
  for (const auto& [start, library] : libraries) {
    if (includes(view, start)) {
      flags.push_back("-l" + library);
    }
  }
  return flags;
}

/// Hidden symbols keep two tunings from sharing a static variable, and a function from meeting
/// one of the same name in the C library.
const Names host_flags{"-std=c++20", "-fexceptions", "-fvisibility=hidden", "-Wl,--no-as-needed",
                       "-Wl,-z,defs"};

/// The reference must find the same headers and macros, but no other flag may reach it.
Names preprocessor_flags(const Point& point) {
  const Names typed = split_words(point.value_or(options::compiler_flags, ""));
  Names flags;
  for (std::size_t place = 0; place < typed.size(); ++place) {
    const bool is_value = place > 0 && (typed[place - 1] == "-I" || typed[place - 1] == "-D" ||
                                        typed[place - 1] == "-isystem");
    if (is_value || typed[place].starts_with("-I") || typed[place].starts_with("-D") ||
        typed[place].starts_with("-isystem")) {
      flags.push_back(typed[place]);
    }
  }
  return flags;
}

void add_own_folder(Program& program, const SourceView& view) {
  if (view.is_incomplete) {
    program.flags.push_back("-I" + fs::absolute(program.user_file).parent_path().string());
  }
}

std::string host_entry(const CheckedFunction& function) {
  return fmt::format("GBENCH_EXPORT void {}(const gbench_own::Call* gbench_call) {{ "
                     "gbench_own::invoke_if<gbench_fits>({}, gbench_call->arguments); }}\n",
                     entry_name, function.pointer);
}

std::string library_entry(const Instance& instance, const CheckedFunction& function) {
  const std::string call =
      instance.rival.is_launcher
          ? fmt::format("call_launcher<gbench_fits>({}, *gbench_call, {}", function.pointer,
                        instance.arguments.size())
          : fmt::format("launch_kernel(reinterpret_cast<const void*>({}), *gbench_call",
                        function.pointer);
  return fmt::format(
      "GBENCH_EXPORT const char* {}(const gbench_own::Call* gbench_call, void* gbench_stream) {{ "
      "return gbench_own::{}, gbench_stream); }}\n",
      entry_name, call);
}

/// Describes the host code that a line has, or returns nothing.
std::string host_code_in(const ViewLine& line, const KernelFile& file) {
  if (!line.header.empty() && !is_standard_header(line.header) && !is_device_header(line.header)) {
    return "includes " + line.header +
           (line.header == "cub/cub.cuh" ? " and not only those of cub/block/ or cub/warp/" : "");
  }
  std::string found = contains(line.code, "<<<") ? "launches a kernel" : "";
  const std::string_view code = line.code;
  for_each_identifier(code, [&](std::size_t place, std::string_view word) {
    const bool is_launcher = std::ranges::any_of(
        file.rivals, [&](const Rival& rival) { return rival.is_launcher && rival.name == word; });
    const bool is_called = trim(code.substr(place + word.size())).starts_with('(');
    const std::string_view before = code.substr(0, place);
    const bool is_standard =
        (before.ends_with("std::") && !before.ends_with("::std::") && !word.ends_with("_t")) ||
        (word == "std" && trim(before).ends_with("using namespace"));
    if (is_standard) {
      found = "uses the standard library";
    } else if (((is_launcher || word == "main") && is_called) || word == "cudaStream_t" ||
               word == "hipStream_t" || word == "cudaError_t") {
      found = "has host code";
    }
  });
  return found;
}

} // namespace

std::string why_host_compiler(const KernelFile& file, const Rival& rival) {
  for (const ViewLine& line : file.view_for(rival).lines) {
    if (const std::string found = host_code_in(line, file); !found.empty()) {
      return line.where.text() + " " + found;
    }
  }
  return "";
}

Program kernel_program(const Instance& instance, const Point& point, Code code) {
  const KernelFile& file = instance.file;
  const SourceView& view = file.view_for(instance.rival);
  const bool is_gpu = file.device == DeviceKind::gpu;
  const bool is_at_run_time = is_gpu && code == Code::kernels;
  const CheckedFunction function =
      checked_function(instance, {function_of(instance, point), instance.rival.name,
                                  instance.rival.where, instance.rival.is_launcher});
  Program program{.file = "own/host_prelude.hpp", .code = code, .user_file = file.name};
  program.user_text = (instance.rival.is_launcher ? "#define GBENCH_LAUNCHER 1\n" : "") +
                      view_text(view, macros_for(file, view, point),
                                is_at_run_time ? Headers::without_standard : Headers::all);
  const std::string uses = program.user_text + function_of(instance, point);
  program.user_text += function.checks;
  if (!is_gpu) {
    program.flags = host_flags;
    program.user_text += host_entry(function);
  } else if (is_at_run_time) {
    program.file = "own/rtc_prelude.hpp";
    program.kernel_expression = function.pointer;
  } else {
    program.file = "own/library_prelude.hpp";
    program.flags = library_flags(view);
    program.user_text += library_entry(instance, function);
  }
  if (is_gpu && (contains(uses, "gbench::float16") || includes(view, "hip/hip_fp16.h") ||
                 includes(view, "cuda_fp16.h"))) {
    program.constants.emplace_back("GBENCH_USES_FLOAT16", true);
  }
  if (is_gpu && contains(uses, "gbench::bfloat16")) {
    program.constants.emplace_back("GBENCH_USES_BFLOAT16", true);
  }
  add_own_folder(program, view);
  return program;
}

Program reference_program(const KernelFile& file, const Point& point) {
  const SourceView& view = file.views.at(Part::reference);
  const Point untuned = point_for_reference(file, point);
  const Instance instance = instance_at(file, file.reference_call, untuned);
  const CheckedFunction function =
      checked_function(instance, {"reference", "reference", file.reference.value_or(Location{})});
  Program program{.file = "own/host_prelude.hpp",
                  .flags = preprocessor_flags(point),
                  .code = Code::host,
                  .trusted = true,
                  .user_file = file.name};
  program.flags.insert(program.flags.end(), host_flags.begin(), host_flags.end());
  program.user_text = "#define GBENCH_REFERENCE 1\n";
  if (file.device == DeviceKind::gpu) {
    program.user_text += "#define __host__\n#define __device__\n#define __constant__\n#define "
                         "__forceinline__ inline\n";
  }
  program.user_text +=
      view_text(view, macros_for(file, view, untuned), Headers::runtime_if_present) +
      function.checks + host_entry(function);
  add_own_folder(program, view);
  return program;
}

} // namespace gbench::own
