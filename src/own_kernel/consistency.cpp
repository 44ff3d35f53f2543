#include "own_kernel/consistency.hpp"

#include "base/text.hpp"
#include "own_kernel/functions.hpp"
#include "own_kernel/source_lines.hpp"

#include <algorithm>

namespace gbench::own {
namespace {

std::string function_name(const Rival& rival) {
  const std::string path = rival.name.substr(0, rival.name.find('<'));
  return path.substr(path.rfind(':') + 1);
}

void check_rival(const KernelFile& file, const Rival& rival) {
  const Location& where = rival.where;
  const bool is_gpu = file.device == DeviceKind::gpu;
  if (rival.is_launcher && !is_gpu) {
    where.fail("a CPU has no streams; write `kernel {}`", rival.name);
  }
  if (rival.is_launcher || !is_gpu) {
    if (!rival.grid.empty() || !rival.block.empty() || rival.shared_bytes) {
      where.fail("{} has no grid, block or shared memory",
                 is_gpu ? "a launcher" : "a CPU kernel, as in any .cpp file,");
    }
  } else if (rival.grid.empty() || rival.block.empty()) {
    where.fail("a GPU kernel needs both `grid` and `block`, as in `kernel {} grid ceil(n / 256) "
               "block 256`",
               rival.name);
  } else if (rival.grid.size() > 3 || rival.block.size() > 3) {
    where.fail("a grid or a block has at most three extents");
  }
  if (const Rival& first = *std::ranges::find(file.rivals, rival.name, &Rival::name);
      &first != &rival) {
    where.fail("line {} has {} too; to compare two launches of one kernel, use a `tune` line",
               first.where.line, rival.name);
  }
  const std::string function = function_name(rival);
  // A macro can build a name from parts.
  const SourceView& view = file.view_for(rival);
  const bool joins_tokens = std::ranges::any_of(
      view.lines, [](const ViewLine& line) { return contains(line.code, "##"); });
  if (!view.mentions(function) && file.option(function) == nullptr && !joins_tokens) {
    Names known;
    std::ranges::transform(view.identifiers, std::back_inserter(known),
                           [](const auto& one) { return one.first; });
    const std::string guess = nearest(function, known);
    where.fail("the code has no function {}{}", function,
               guess.empty() ? "" : "; did you mean " + guess + "?");
  }
}

/// The compiler would report these in gbench's own text, or not at all.
void check_kind_of_function(const KernelFile& file, const Rival& rival,
                            const FunctionText& function) {
  const std::string& head = function.head;
  const bool is_global = contains(head, "__global__");
  if (rival.is_launcher && is_global) {
    rival.where.fail("{0} is a __global__ function; write `kernel {0} grid ... block ...`",
                     rival.name);
  }
  // Any other word before the name may be a macro for __global__.
  const std::string before = head.substr(0, head.find('('));
  bool may_have_macro = !has_word(before, function.name);
  for_each_identifier(before.substr(before.rfind('>') + 1), [&](std::size_t,
                                                                std::string_view word) {
    may_have_macro |=
        word != function.name &&
        !has_word("extern C static inline void __host__ __device__ cudaError_t hipError_t", word);
  });
  if (file.device == DeviceKind::gpu && !rival.is_launcher && !is_global && !may_have_macro) {
    rival.where.fail("{0} is not __global__; if it is a host function, write `launcher {0}`",
                     rival.name);
  }
  if (!head.starts_with("template") || contains(rival.name, "<")) {
    return;
  }
  const std::size_t end = std::min(head.find('>'), head.size());
  for (const std::string& parameter : split(head.substr(0, end), ',')) {
    const std::string name = last_word(parameter);
    if (!contains(parameter, "=") &&
        !has_word(head.substr(std::min(head.find('(', end), head.size())), name)) {
      rival.where.fail("{0} is a template; give its {1}, as in {0}<...>", rival.name, name);
    }
  }
}

/// The compiler checks the arguments' types, but cannot see two of one type that changed places.
void check_definition(KernelFile& file, const Rival& rival) {
  std::vector<FunctionText> all = functions_in(file.view_for(rival));
  std::erase_if(all, [&](const FunctionText& one) {
    return one.name != function_name(rival) || one.body.empty();
  });
  if (all.size() != 1) {
    return;
  }
  const FunctionText& function = all.front();
  check_kind_of_function(file, rival, function);
  const Names& parameters = function.parameters;
  for (std::size_t place = 0; place < std::min(parameters.size(), file.arguments.size()); ++place) {
    const Argument& argument = file.arguments[place];
    if (parameters[place] != argument.name && std::ranges::count(parameters, argument.name) > 0 &&
        std::ranges::count(file.arguments, parameters[place], &Argument::name) > 0) {
      file.notes.push_back(fmt::format("warning: {}: arguments are passed in the order of their "
                                       "lines, so {} goes to the parameter {} of {}",
                                       argument.where.text(), argument.name, parameters[place],
                                       rival.name));
      return;
    }
  }
}

/// Every tuning must do the same job, which one run of the reference can judge.
void check_same_job(const KernelFile& file) {
  const auto refuse_tuning = [&](const Expression& expression, std::string_view what) {
    if (const std::set<std::string> names = file.tunings_in(expression); !names.empty()) {
      expression.where().fail("{} cannot depend on {}, since tuning must not change the problem; "
                              "make that a `define`",
                              what, *names.begin());
    }
  };
  for (const Argument& array : file.arguments) {
    const DeclaredOption* type = file.option(array.type);
    if (!array.is_input() && !array.is_result() && array.file.empty()) {
      continue;
    }
    if (type != nullptr && type->is_tuning()) {
      array.where.fail("the type of {} cannot be tuned; make {} a `define`", array.name,
                       array.type);
    }
    for (const Expression& extent : array.extents) {
      refuse_tuning(extent, "the size of an array that is not `scratch`");
    }
    for (const Expression& bound : array.random_bounds) {
      refuse_tuning(bound, "an array's contents");
    }
  }
  for (const Expression& tolerance : file.tolerance) {
    refuse_tuning(tolerance, "the tolerance");
  }
}

void check_expected_files(const KernelFile& file) {
  const auto random = std::ranges::find_if(
      file.arguments, [](const Argument& one) { return one.is_input() && one.is_random(); });
  for (const Argument& array : file.arguments) {
    if (!array.expected_file.empty() && random != file.arguments.end()) {
      random->where.fail("{} is random, so the `expect` of line {} cannot be its result; give it "
                         "= \"FILE.npy\"",
                         random->name, array.where.line);
    }
  }
}

/// Returns null unless the name is that of a `define` or `tune` line.
const DeclaredOption* macro_named(const KernelFile& file, std::string_view name) {
  const DeclaredOption* option = file.option(name);
  return option != nullptr && option->is_macro ? option : nullptr;
}

void refuse_second_definition(const KernelFile& file, const ViewLine& line) {
  const auto [directive, rest] = directive_of(line.code);
  const DeclaredOption* macro = macro_named(file, LineReader(line.where, rest).next_word());
  if (directive == "define" && line.is_certain && macro != nullptr) {
    line.where.fail(
        "this would override the {0} of line {1}; delete it, or put it under #ifndef {0}",
        macro->name(), macro->where.line);
  }
}

void refuse_constant(const KernelFile& file, const ViewLine& line) {
  const std::string_view code = trim(line.code);
  if (!line.is_certain || !contains(code, "=") ||
      !(code.starts_with("const") || code.starts_with("static const"))) {
    return;
  }
  const std::string_view left = trim(code.substr(0, code.find('=')));
  const DeclaredOption* macro = macro_named(file, left.substr(left.find_last_of(" \t") + 1));
  if (macro != nullptr && left.find_first_of("([<") == std::string_view::npos) {
    line.where.fail("{} is a #define, by line {}; delete this constant", macro->name(),
                    macro->where.line);
  }
}

void refuse_template_parameter(const KernelFile& file, const ViewLine& line) {
  constexpr std::string_view keyword = "template";
  const std::string_view code = trim(line.code);
  if (!code.starts_with(keyword)) {
    return;
  }
  const std::string_view list = trim(code.substr(0, code.find('>')).substr(keyword.size()));
  if (!list.starts_with('<') || contains(list, "=")) {
    return;
  }
  for_each_identifier(list, [&](std::size_t, std::string_view name) {
    if (const DeclaredOption* macro = macro_named(file, name)) {
      line.where.fail("{} is a #define, by line {}, so a template's parameter needs another name",
                      name, macro->where.line);
    }
  });
}

/// The compiler would only warn of the first mistake, and would not name the cause of the others.
void check_macros(const KernelFile& file, const SourceView& view) {
  for (const ViewLine& line : view.lines) {
    refuse_second_definition(file, line);
    refuse_constant(file, line);
    refuse_template_parameter(file, line);
  }
}

void find_reference(KernelFile& file) {
  SourceView& view = file.views.at(Part::reference);
  if (file.device == DeviceKind::gpu) {
    Names launchers;
    for (const Rival& rival : file.rivals) {
      if (rival.is_launcher) {
        launchers.push_back(function_name(rival));
      }
    }
    leave_out_gpu_code(view, launchers);
  }
  const auto is_function = [](const ViewLine& line) {
    bool found = false;
    for_each_identifier(line.code, [&](std::size_t place, std::string_view name) {
      found = found ||
              (name == "reference" && trim(line.code.substr(place + name.size())).starts_with('('));
    });
    return found;
  };
  const auto definition = std::ranges::find_if(view.lines, is_function);
  if (definition != view.lines.end()) {
    file.reference = definition->where;
  } else if (view.is_incomplete && view.identifiers.contains("GBENCH_REFERENCE")) {
    file.reference = view.identifiers.at("GBENCH_REFERENCE");
  }
  for (const ViewLine& line : view.lines) {
    if (file.reference && file.needs_reference() && line.is_certain &&
        contains(line.code, "__global__") && directive_of(line.code).first.empty()) {
      line.where.fail(
          "the host's compiler builds the reference, and cannot read this kernel; write "
          "#ifdef GBENCH_REFERENCE, the reference, #else, the kernels, #endif");
    }
  }
}

std::set<std::string> tunings_of(const KernelFile& file, const Rival& rival) {
  std::set<std::string> names;
  const auto add = [&](const std::vector<Expression>& expressions) {
    for (const Expression& expression : expressions) {
      names.merge(file.tunings_in(expression));
    }
  };
  const auto add_optional = [&](const std::optional<Expression>& expression) {
    names.merge(expression ? file.tunings_in(*expression) : std::set<std::string>{});
  };
  add(rival.grid);
  add(rival.block);
  add_optional(rival.shared_bytes);
  add_optional(file.bytes);
  add_optional(file.operations);
  for (const Argument& argument : file.arguments) {
    add(argument.extents);
    add(argument.random_bounds);
    add_optional(argument.value);
    names.insert(argument.type);
  }
  for_each_identifier(rival.name, [&](std::size_t, std::string_view name) { names.emplace(name); });
  std::set<std::string> tunings;
  for (const DeclaredOption& option : file.options) {
    if (option.is_tuning() &&
        (names.contains(option.name()) || file.view_for(rival).mentions(option.name()))) {
      tunings.insert(option.name());
    }
  }
  return tunings;
}

void find_tunings(KernelFile& file) {
  for (Rival& rival : file.rivals) {
    rival.tunings = tunings_of(file, rival);
  }
  for (const DeclaredOption& option : file.options) {
    if (option.is_tuning()) {
      file.reference_call.tunings.insert(option.name());
    }
    if (option.is_tuning() && std::ranges::none_of(file.rivals, [&](const Rival& rival) {
          return rival.tunings.contains(option.name());
        })) {
      file.notes.push_back(
          fmt::format("warning: {}: no kernel uses {}", option.where.text(), option.name()));
      for (Rival& rival : file.rivals) {
        rival.tunings.insert(option.name());
      }
    }
  }
}

} // namespace

void complete_and_check(KernelFile& file, const Location& last_line) {
  if (file.rivals.empty()) {
    last_line.fail("no line says what to time; add one such as `// gbench: kernel NAME{}`",
                   file.device == DeviceKind::gpu ? " grid 1 block 256" : "");
  }
  if (file.tolerance.size() > 2) {
    file.tolerance.front().where().fail(
        "write `tolerance RELATIVE` or `tolerance RELATIVE ABSOLUTE`");
  }
  for (const Rival& rival : file.rivals) {
    check_definition(file, rival);
    check_rival(file, rival);
    check_macros(file, file.view_for(rival));
  }
  check_same_job(file);
  check_expected_files(file);
  find_reference(file);
  if (file.reference && file.needs_reference()) {
    check_macros(file, file.views.at(Part::reference));
  }
  find_tunings(file);
}

} // namespace gbench::own
