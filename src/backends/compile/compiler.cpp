#include "backends/compile/compiler.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace gbench {
namespace {

/// Returns the line of `--version` that has the number. nvcc prints a banner before it.
std::string version_line(const std::string& output) {
  const Names lines = split(output, '\n');
  const auto numbered = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line, ".") && line.find_first_of("0123456789") != std::string::npos;
  });
  return numbered == lines.end() ? lines.front() : *numbered;
}

constexpr const char* timeout_variable = "GBENCH_COMPILE_TIMEOUT";

/// Returns the user's limit, or else the usual one.
double seconds_or(double usual) {
  const std::string text = environment(timeout_variable);
  double seconds = usual;
  const char* end = text.data() + text.size();
  if (!text.empty() && (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0))) {
    throw UsageError("{}={}: it must be a number of seconds above 0", timeout_variable, text);
  }
  return seconds;
}

/// The compiler's temporary files go to `folder`, so that none stay behind if it is killed.
Outcome run_compiler(const Names& command, double seconds, const fs::path& folder) {
  return run_process(command, seconds, {"TMPDIR=" + folder.string()});
}

/// Splits as a shell would, since compilers quote the commands that they print for one.
Names printed_words(const std::string& line) {
  Names words(1);
  char quote = 0;
  for (const char letter : line) {
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else if (letter == ' ' && quote == 0) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

/// Asks a compiler which commands it would run. They show the real compiler behind a wrapper, and
/// the options that wrappers, variables and configuration files add.
Names dry_run_command(const std::string& path, const Names& flags) {
  const bool is_nvcc = contains(remembered_output({path, "--version"}), "Cuda compiler driver");
  Names command = is_nvcc ? Names{path, "--dryrun", "-x", "cu"} : Names{path, "-###", "-x", "c++"};
  // Only the flags that choose programs are passed on, so one answer serves a whole sweep.
  const Names choosing{"-x",     "-arch",   "--offload-arch", "-nocuda",           "-fopenmp", "-B",
                       "-specs", "--specs", "-ccbin",         "--compiler-bindir", "-fuse-ld"};
  for (std::size_t place = 0; place < flags.size(); ++place) {
    const auto begins = [&](const std::string& option) { return flags[place].starts_with(option); };
    const bool is_value = place > 0 && !flags[place].starts_with('-') &&
                          std::ranges::count(choosing, flags[place - 1]) > 0;
    if (is_value || std::ranges::any_of(choosing, begins)) {
      command.push_back(flags[place]);
    }
  }
  command.emplace_back("/dev/null");
  return command;
}

/// Whether a word of a dry run differs from run to run, with no effect on the code.
bool is_incidental(const std::string& word) {
  return contains(word, "$TMPDIR") || contains(word, "tmpxft_") ||
         contains(word, "-compilation-dir=") || word.starts_with("PATH=") ||
         word.starts_with("LD_LIBRARY_PATH=");
}

CompilerInputs external_inputs(const std::string& path, const Names& flags) {
  CompilerInputs inputs{{path}, default_header_folders()};
  for (const std::string& line : split(remembered_output(dry_run_command(path, flags)), '\n')) {
    // nvcc starts each command with "#$".
    const Names words = printed_words(line.substr(line.starts_with("#$") ? 2 : 0));
    if (!words.empty() && (line.starts_with(' ') || line.starts_with("#$"))) {
      inputs.words.push_back(find_program(words.front()));
    }
    std::ranges::remove_copy_if(words, std::back_inserter(inputs.words), is_incidental);
  }
  for (const char* variable : {"LIBRARY_PATH", "LD_RUN_PATH", "SOURCE_DATE_EPOCH"}) {
    inputs.words.push_back(fmt::format("{}={}", variable, environment(variable)));
  }
  return inputs;
}

} // namespace

double compile_seconds() {
  return seconds_or(120);
}

std::string timeout_message(const std::string& command, double seconds) {
  return fmt::format("{} has not returned after {:.3g} s; if it needs longer, set {} to more "
                     "seconds",
                     command, seconds, timeout_variable);
}

Names compile_flags(Names base, const Program& program, const Point& point) {
  base.insert(base.end(), program.flags.begin(), program.flags.end());
  if (!program.trusted) {
    const Names typed = split_words(point.value_or(options::compiler_flags, ""));
    base.insert(base.end(), typed.begin(), typed.end());
  }
  return base;
}

Compiler external_compiler(const std::string& path, const Names& flags,
                           const std::string& source_extension,
                           const std::string& output_extension) {
  const std::string& version = remembered_output({path, "--version"});
  return {.name = fs::path(path).filename(),
          .version = version_line(version),
          .target = version,
          .flags = flags,
          .output_extension = output_extension,
          .run =
              [=](const std::string& source, const fs::path& output) {
                const fs::path input = output.parent_path() / ("kernel" + source_extension);
                write_file(input, source);
                Names command{path};
                command.insert(command.end(), flags.begin(), flags.end());
                command.insert(command.end(), {input, "-o", output});
                return run_compiler(command, compile_seconds(), output.parent_path());
              },
          .inputs = [=] { return external_inputs(path, flags); }};
}

Names default_header_folders() {
  Names folders{"/usr/local/include", "/usr/include"};
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    if (const std::string list = environment(variable); !list.empty()) {
      for (const std::string& folder : split(list, ':')) {
        folders.push_back(folder.empty() ? "." : folder);
      }
    }
  }
  return folders;
}

Names files_starting_with(const fs::path& folder, std::string_view prefix) {
  Names files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().filename().string().starts_with(prefix)) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

std::string locate_compiler(const std::string& name, const fs::path& toolkit_folder) {
  static std::map<std::string, std::string> located;
  std::string& path = located[toolkit_folder.string() + '\n' + name];
  if (path.empty()) {
    path = find_program(name);
  }
  if (path.empty() && !toolkit_folder.empty()) {
    path = find_program(toolkit_folder / name);
  }
  if (path.empty()) {
    throw InvalidPoint("--compiler {}: no such program; install it, or name another", name);
  }
  return path;
}

const std::string& remembered_output(const Names& command) {
  static std::map<Names, Outcome> outcomes;
  const double seconds = seconds_or(20);
  if (!outcomes.contains(command)) {
    const TemporaryFolder folder;
    Outcome outcome = run_compiler(command, seconds, folder.path());
    const std::string name = folder.path();
    for (std::size_t at = 0; (at = outcome.output.find(name, at)) != std::string::npos;) {
      outcome.output.replace(at, name.size(), "$TMPDIR");
    }
    outcomes.emplace(command, std::move(outcome));
  }
  const Outcome& outcome = outcomes.at(command);
  if (outcome.has_timed_out) {
    throw PointFailure("{}", timeout_message("`" + join(command, " ") + "`", seconds));
  }
  return outcome.output;
}

} // namespace gbench
