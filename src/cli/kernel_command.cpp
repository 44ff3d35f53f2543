#include "cli/kernel_command.hpp"

#include "backends/compile/sources.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/run_options.hpp"
#include "own_kernel/benchmark.hpp"
#include "run/schema.hpp"
#include "run/tuner.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>

namespace gbench {
namespace {

const Text new_file{
    {.name = "new",
     .role = Role::run,
     .help = "Write a short file that runs as it is: .cu or .hip for a GPU, .cpp for the CPU",
     .placeholder = "FILE"}};

void write_starter(const std::string& name) {
  const std::optional<DeviceKind> device = own::device_of_file(name);
  if (!device) {
    throw UsageError("--new {}: the name must end in .cu or .hip for a GPU, or in .cpp for the CPU",
                     name);
  }
  constexpr mode_t everyone = 0666;
  const Descriptor claimed(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, everyone));
  if (claimed.number() < 0 && errno == EEXIST) {
    throw UsageError("--new {}: that file exists, and is left as it is; name another", name);
  }
  if (claimed.number() < 0) {
    throw FileError("cannot write {}: {}", name, std::strerror(errno));
  }
  write_file(name, embedded_kernels().at(device == DeviceKind::gpu ? "own/starter.cu"
                                                                   : "own/starter.cpp"));
  console::note(fmt::format("wrote {}; run it with: gbench kernel {}", name, shell_word(name)));
}

int run_without_file(const Invocation& call) {
  if (!call.operands.empty()) {
    if (call.options.has(new_file)) {
      throw UsageError("--new only writes a file, and runs none; leave out '{}'",
                       call.operands.front());
    }
    own::read_kernel_file(call.operands.front()); // it says what is wrong with the name
  }
  if (!call.options.has(new_file)) {
    throw UsageError(
        "`gbench kernel` needs a FILE; `gbench kernel --new mine.cu` writes one to start from");
  }
  write_starter(call.options[new_file]);
  return exit_code::success;
}

/// The options and the columns that the benchmark would have without those of its file.
Names reserved_names(Benchmark benchmark) {
  std::erase_if(benchmark.parameters,
                [](const Parameter* parameter) { return !parameter->names_row; });
  Schema columns = possible_columns(benchmark);
  add_tuning_columns(columns);
  Names names;
  std::ranges::transform(columns, std::back_inserter(names), &Column::name);
  for (const Parameter* parameter :
       each_name_once({run_parameters(), parameters_of(benchmark), {&new_file}})) {
    for (const std::string& spelling : spellings(*parameter)) {
      // A kernel on matrices may well have `columns`, which then takes the place of --columns.
      if (spelling.starts_with("--") && parameter != &options::columns) {
        names.push_back(spelling.substr(2));
      }
    }
  }
  return names;
}

} // namespace

Command kernel_command() {
  return {.path = "kernel",
          .operands = "[FILE]",
          .summary = "Time, verify, sweep and tune your own kernel, from one source file",
          .example = "--new mine.cu && gbench kernel mine.cu && gbench kernel mine.cu --help",
          .parameters = {&new_file},
          .run = run_without_file};
}

std::string kernel_file_among(const Names& words) {
  const auto is_new = [](const std::string& word) {
    return split(word, '=').front() == "--" + new_file.name;
  };
  const auto file = std::ranges::find_if(words, [](const std::string& word) {
    return !word.starts_with('-') && own::device_of_file(word);
  });
  if (std::ranges::any_of(words, is_new)) {
    return "";
  }
  // Reading any other first operand then says what is wrong with its name.
  const bool has_operand = words.size() > 1 && !words[1].starts_with('-');
  const std::string operand = has_operand ? words[1] : "";
  return file != words.end() ? *file : operand;
}

Benchmark benchmark_from_file(const std::string& file) {
  const auto declared = std::make_shared<const own::KernelFile>(own::read_kernel_file(file));
  Benchmark benchmark = own::make_benchmark(declared);
  const Names reserved = reserved_names(benchmark);
  for (const own::DeclaredOption& option : declared->options) {
    if (std::ranges::count(reserved, option.name()) > 0) {
      option.where.fail(
          "`gbench kernel` has an option or a column {} of its own; choose another name",
          option.name());
    }
  }
  return benchmark;
}

void add_rivals(Settings& settings, const Benchmark& benchmark) {
  const Parameter& option =
      **std::ranges::find(benchmark.parameters, own::rival_option, &Parameter::name);
  if (option.choices.size() > 1 && find_setting(settings, option) == nullptr) {
    // A template's name may hold commas, which its number does not.
    Names numbers;
    for (const Choice& rival : option.choices) {
      numbers.push_back(rival.aliases.front());
    }
    settings.push_back({option.name, {"[" + join(numbers, ",") + "]"}});
  }
}

} // namespace gbench
