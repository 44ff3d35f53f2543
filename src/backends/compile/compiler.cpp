#include "backends/compile/compiler.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <map>

namespace gbench {
namespace {

/// The line of `--version` with the number in it; nvcc puts a banner first.
std::string version_line(const std::string& output) {
  const Names lines = split(output, '\n');
  const auto numbered = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(line, ".") && line.find_first_of("0123456789") != std::string::npos;
  });
  return numbered == lines.end() ? lines.front() : *numbered;
}

} // namespace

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
          .run = [=](const std::string& source, const fs::path& output) {
            const fs::path input = output.parent_path() / ("kernel" + source_extension);
            write_file(input, source);
            Names command{path};
            command.insert(command.end(), flags.begin(), flags.end());
            command.insert(command.end(), {input, "-o", output});
            return run_process(command);
          }};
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
  static std::map<Names, std::string> outputs;
  if (!outputs.contains(command)) {
    outputs.emplace(command, run_process(command).output);
  }
  return outputs.at(command);
}

} // namespace gbench
