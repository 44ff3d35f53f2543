#include "cli/help.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "cli/option_text.hpp"
#include "cli/run_options.hpp"
#include "cli/tree.hpp"
#include "measure/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench {
namespace {

std::string paragraph(const std::string& text, std::size_t indent) {
  return wrap(split(text, ' '), indent,
              static_cast<std::size_t>(std::min(console::columns(), 100)));
}

/// A name on the left, and each of its paragraphs on the right.
std::string entry(const std::string& name, const Names& paragraphs, std::size_t indent) {
  const std::string margin = '\n' + std::string(indent, ' ');
  Names wrapped;
  for (const std::string& text : paragraphs) {
    wrapped.push_back(paragraph(text, indent));
  }
  const bool fits = name.size() + 4 <= indent;
  return fmt::format("  {:{}}{}{}\n", name, fits ? indent - 2 : 1, fits ? "" : margin,
                     join(wrapped, margin));
}

std::string options_help(const std::string& title, const Parameters& parameters) {
  std::string text = parameters.empty() ? "" : fmt::format("\n{}:\n", title);
  for (const Parameter* parameter : parameters) {
    text += entry(option_heading(*parameter), option_lines(*parameter), 32);
  }
  return text;
}

std::string children_section(const Catalogue& catalogue, const std::string& title,
                             const Names& path) {
  std::string text = fmt::format("\n{}:\n", title);
  for (const std::string& child : children_of(catalogue, path)) {
    text += entry(child, {summary_of(catalogue, path, child)}, 18);
  }
  return text;
}

std::string ranges_section() {
  std::string text = "\nRanges:\n";
  for (std::string line : range_help()) {
    std::erase(line, '`');
    text += fmt::format("  {}\n", paragraph(line, 2));
  }
  return text;
}

} // namespace

Names range_help() {
  return {"Any option but the run options takes a range in place of a value. Several give their "
          "product.",
          "`'[float32,float64]'`, `'[1-4]'`, `'[1024-8192:*2]'`, `'[0:50:10]'`, "
          "`--verify='[true,false]'`",
          "Ranges with one name move together: `'[n=32-128:*2]'` and `'[n=]'`."};
}

std::string main_help(const Catalogue& catalogue) {
  std::string text = "Usage: gbench COMMAND... [OPTIONS]\n\n"
                     "Measures what a CPU or GPU really does, and verifies every result.\n" +
                     children_section(catalogue, "Benchmarks", {}) + "\nOther commands:\n";
  for (const auto& [name, summary] : command_summaries()) {
    text += entry(name, {summary}, 18);
  }
  const Benchmark& first = catalogue.benchmarks.front();
  return text + entry("help", {"Show the help of a command, as its --help does"}, 18) +
         entry("--version", {"Print the version"}, 18) +
         fmt::format("\nExamples:\n  gbench {0}\n  gbench {1} {2}\n  gbench {1} --help\n",
                     split(first.path, ' ').front(), first.path, first.example) +
         options_help("Run options, before or after a benchmark's path", run_parameters());
}

std::string benchmark_help(const Benchmark& benchmark) {
  std::string text = fmt::format("Usage: gbench {} [OPTIONS]\n\n{}\n", typed_path(benchmark),
                                 paragraph(benchmark.summary + ".", 0));
  if (const Work& work = benchmark.work; !work.counting.empty()) {
    static const std::map<WorkKind, std::string> titles{{WorkKind::none, "Work"},
                                                        {WorkKind::bytes, "Bytes"},
                                                        {WorkKind::operations, "Operations"},
                                                        {WorkKind::loads, "Loads"}};
    text += fmt::format("\n{}:\n  {}\n", titles.at(work.kind), paragraph(work.counting, 2));
  }
  return text +
         fmt::format("\nExample:\n  gbench {} {}\n", typed_path(benchmark), benchmark.example) +
         options_help("Options", benchmark.parameters) +
         options_help("Device and compiler", device_parameters(benchmark)) +
         options_help("Measuring", measuring_parameters(benchmark)) +
         options_help("Run options", run_parameters_beside(benchmark)) + ranges_section();
}

std::string path_help(const Catalogue& catalogue, const Names& path, const Benchmarks& chosen) {
  const Benchmark& first = *benchmarks_below(catalogue, path).front();
  const std::string words = join(path, " ");
  if (first.path == words) {
    return benchmark_help(first);
  }
  const std::string text = fmt::format("Usage: gbench {} [COMMAND...] [OPTIONS]\n\n{}\n", words,
                                       paragraph(summary_of(catalogue, path) + ".", 0)) +
                           children_section(catalogue, "Commands", path) +
                           entry("all", {"Each of these in turn"}, 18) + '\n';
  if (chosen.empty()) {
    return text +
           paragraph(fmt::format("For the options, ask a whole path: gbench {} --help", first.path),
                     0) +
           '\n';
  }
  const std::string choice =
      first.is_sustained
          ? "gives each burn an equal part of --duration, on the GPU if it may choose. Here the "
            "first is"
          : "takes the fastest implementation, on the GPU if it may choose. Here that is";
  return text +
         paragraph(fmt::format("A path that stops here {} `{}`.", choice, chosen.front()->path),
                   0) +
         "\n\n" + benchmark_help(*chosen.front());
}

std::string command_help(const Command& command) {
  Parameters parameters = command.parameters;
  parameters.push_back(&options::help);
  return fmt::format("Usage: gbench {} [OPTIONS]\n\n{}\n",
                     trim(command.path + " " + command.operands),
                     paragraph(command.summary + ".", 0)) +
         (command.example.empty()
              ? ""
              : fmt::format("\nExample:\n  gbench {} {}\n", command.path, command.example)) +
         options_help("Options", parameters);
}

std::string command_group_help(const std::string& word) {
  std::string text = fmt::format("Usage: gbench {} COMMAND [OPTIONS]\n\nCommands:\n", word);
  for (const Command& command : other_commands()) {
    if (command.path.starts_with(word + " ")) {
      text += entry(command.path.substr(word.size() + 1), {command.summary}, 18);
    }
  }
  return text;
}

} // namespace gbench
