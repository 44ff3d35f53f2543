#include "backends/hip/hiprtc.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "backends/hip/platform.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <map>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define HIPRTC_CALL(function, ...) check_rtc(HIPRTC_FUNCTION(function)(__VA_ARGS__), #function)

namespace gbench::hip {
namespace {

void check_rtc(hiprtcResult result, const char* call) {
  if (result != HIPRTC_SUCCESS) {
    throw PointFailure("{}: {}", call, HIPRTC_FUNCTION(hiprtcGetErrorString)(result));
  }
}

/// On success the output is the code object, and otherwise the log.
Outcome compile(const std::string& source, const Names& flags) {
  hiprtcProgram program = nullptr;
  HIPRTC_CALL(hiprtcCreateProgram, &program, source.c_str(), "kernel.hip", 0, nullptr, nullptr);
  const std::shared_ptr<hiprtcProgram> owner(&program, HIPRTC_FUNCTION(hiprtcDestroyProgram));
  std::vector<const char*> options;
  for (const std::string& flag : flags) {
    options.push_back(flag.c_str());
  }
  const auto count = static_cast<int>(options.size());
  std::size_t size = 0;
  if (HIPRTC_FUNCTION(hiprtcCompileProgram)(program, count, options.data()) != HIPRTC_SUCCESS) {
    HIPRTC_CALL(hiprtcGetProgramLogSize, program, &size);
    std::string log(size + 1, '\0');
    HIPRTC_CALL(hiprtcGetProgramLog, program, log.data());
    return {.status = 1, .output = log.substr(0, log.find('\0'))};
  }
  HIPRTC_CALL(hiprtcGetCodeSize, program, &size);
  std::string code(size, '\0');
  HIPRTC_CALL(hiprtcGetCode, program, code.data());
  return {.status = 0, .output = std::move(code)};
}

/// hiprtc's own lookup of names compares texts in ROCm 5, and fails on most templates. So the code
/// gets a variable that points to the kernel, and the code object tells where that leads.
Outcome compile_and_name(const std::string& source, const Names& flags,
                         const std::string& expression) {
  Outcome outcome = compile(
      fmt::format(R"({}extern "C" {{ __device__ __attribute__((used)) auto gbench_kernel = {}; }})",
                  source, expression),
      flags);
  if (outcome.status == 0) {
    const std::string symbol = function_in_variable(outcome.output, "gbench_kernel");
    if (symbol.empty()) {
      throw PointFailure("hiprtc's output does not name the kernel; try --compiler hipcc");
    }
    outcome.output = with_symbol(outcome.output, symbol);
  }
  return outcome;
}

/// An unknown target crashes hiprtc, so a child process tries it.
bool survives_compiling_for(const std::string& architecture) {
  compiler_library(); // if it is missing, that is the error to report
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
    close(STDERR_FILENO);
    try {
      _exit(compile("extern \"C\" __global__ void probe() {}", target_flags(architecture)).status);
    } catch (const PointFailure&) {
      _exit(1);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

CompilerInputs hiprtc_inputs() {
  const fs::path library =
      library_file_of(reinterpret_cast<const void*>(HIPRTC_FUNCTION(hiprtcVersion)));
  // The compiler itself is in comgr, and the device's headers are in the builtins.
  static const Names parts = [&] {
    Names files = files_starting_with(library.parent_path(), "libamd_comgr.so.");
    std::ranges::copy(files_starting_with(library.parent_path(), "libhiprtc-builtins.so."),
                      std::back_inserter(files));
    return files;
  }();
  CompilerInputs inputs{parts, default_header_folders()};
  inputs.words.push_back(library);
  inputs.header_folders.emplace_back(".");
  for (const char* variable : {"HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND",
                               "AMD_OCL_BUILD_OPTIONS_APPEND", "AMD_OCL_LINK_OPTIONS_APPEND",
                               "AMD_COMGR_DRIVER_OPTIONS_APPEND", "ROCM_PATH", "HIP_PATH"}) {
    inputs.words.emplace_back(variable);
    std::ranges::copy(split_words(environment(variable)), std::back_inserter(inputs.words));
  }
  return inputs;
}

} // namespace

Compiler hiprtc_compiler(const Names& flags, const std::string& kernel_expression) {
  // hiprtcVersion gives the same number for whole ROCm releases, so the headers' is added.
  int major = 0;
  int minor = 0;
  HIPRTC_CALL(hiprtcVersion, &major, &minor);
  return {.name = "hiprtc",
          .version = fmt::format("hiprtc {}.{} of HIP {}.{}.{}", major, minor, HIP_VERSION_MAJOR,
                                 HIP_VERSION_MINOR, HIP_VERSION_PATCH),
          .flags = flags,
          .output_extension = ".hsaco",
          .run =
              [=](const std::string& source, const fs::path& output) {
                Outcome outcome = kernel_expression.empty()
                                      ? compile(source, flags)
                                      : compile_and_name(source, flags, kernel_expression);
                if (outcome.status == 0) {
                  write_file(output, std::exchange(outcome.output, ""));
                }
                return outcome;
              },
          .inputs = hiprtc_inputs};
}

bool hiprtc_knows(const std::string& architecture) {
  static std::map<std::string, bool> answers;
  if (!answers.contains(architecture)) {
    answers[architecture] = survives_compiling_for(architecture);
  }
  return answers[architecture];
}

} // namespace gbench::hip
