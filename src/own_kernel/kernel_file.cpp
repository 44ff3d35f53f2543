#include "own_kernel/kernel_file.hpp"

#include "backends/compile/cache_folder.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "own_kernel/consistency.hpp"
#include "own_kernel/element_type.hpp"
#include "own_kernel/option_line.hpp"
#include "own_kernel/source_lines.hpp"

#include <algorithm>
#include <ranges>

namespace gbench::own {
namespace {

/// These bound the depth of an expression's tree, and of a chain of values.
constexpr std::size_t longest_line = 1000;
constexpr std::size_t most_lines = 250;

struct Directive {
  Location where;
  std::string keyword;
  std::string rest;
};

/// Returns the text after `gbench:`, if the comment starts with that.
std::optional<std::string_view> after_mark(std::string_view comment) {
  constexpr std::string_view mark = "gbench";
  comment.remove_prefix(std::min(comment.find_first_not_of("/*! \t"), comment.size()));
  if (lower(comment.substr(0, mark.size())) != mark ||
      !trim(comment.substr(mark.size())).starts_with(':')) {
    return std::nullopt;
  }
  return trim(trim(comment.substr(mark.size())).substr(1));
}

const Names keywords{"problem", "tune",  "define", "require",  "in",    "out",        "inout",
                     "scratch", "value", "kernel", "launcher", "bytes", "operations", "tolerance"};

bool declares_option(const Directive& directive) {
  return directive.keyword == "problem" || directive.keyword == "tune" ||
         directive.keyword == "define";
}

void check_keyword(const Location& where, const std::string& keyword) {
  if (std::ranges::count(keywords, keyword) == 0) {
    const std::string guess = nearest(keyword, keywords);
    where.fail("no line starts with `{}`; {}", keyword,
               guess.empty() ? "there are " + join(keywords, ", ") : "did you mean " + guess + "?");
  }
}

/// A remark such as "gbench kernel FILE --tune" is no such line.
bool lacks_only_colon(std::string_view comment) {
  const Names words = split(lower(trim(comment)), ' ');
  return words.size() > 2 && words[0] == "gbench" && std::ranges::count(keywords, words[1]) > 0 &&
         (words[1] == "kernel" ? contains(comment, " grid ")
                               : comment.find_first_of("[=") != std::string_view::npos);
}

std::string hash_of(const KernelFile& file, const std::vector<Directive>& directives) {
  std::string text;
  for (const Directive& directive : directives) {
    text += declares_option(directive) ? "" : directive.keyword + ' ' + directive.rest + '\n';
  }
  for (const auto& [part, view] : file.views) {
    for (const ViewLine& line : view.lines) {
      text += trim(line.code);
    }
  }
  return digest(text).substr(0, 12);
}

std::vector<Directive> directives_in(const std::string& file) {
  std::vector<Directive> found;
  for (const SourceLine& line : source_lines(read_file_once(file))) {
    const Location where{file, line.number};
    if (!contains(line.block_comment, "//") && after_mark(line.block_comment)) {
      where.fail("a `gbench:` line must be a comment that starts with //");
    }
    if (lacks_only_colon(line.comment)) {
      where.fail("a colon is missing; write `// gbench:`");
    }
    const std::optional<std::string_view> text = after_mark(line.comment);
    if (!text || LineReader(where, *text).is_at_end()) {
      continue;
    }
    if (text->size() > longest_line || found.size() == most_lines) {
      where.fail("a file may have {} `gbench:` lines of {} characters", most_lines, longest_line);
    }
    LineReader reader(where, *text);
    const std::string keyword = lower(reader.word("a word such as problem, in or kernel"));
    check_keyword(where, keyword);
    found.push_back({where, keyword, std::string(reader.rest())});
  }
  return found;
}

class DirectiveReader {
public:
  explicit DirectiveReader(KernelFile& file) : file_(file) {}

  /// Names may be used above the line that declares them, so options come first, and then values.
  void read(const std::vector<Directive>& directives) {
    const std::map<std::string, Access> accesses{{"in", Access::in},
                                                 {"out", Access::out},
                                                 {"inout", Access::inout},
                                                 {"scratch", Access::scratch},
                                                 {"value", Access::value}};
    const auto stage_of = [](const Directive& directive) {
      return (declares_option(directive) ? 0 : 2) - (directive.keyword == "value" ? 1 : 0);
    };
    for (const int stage : {0, 1, 2}) {
      for (const Directive& directive : directives) {
        LineReader line(directive.where, directive.rest);
        if (stage_of(directive) != stage) {
          continue;
        }
        if (stage == 0) {
          add_option(read_option(directive.keyword, line, file_));
        } else if (accesses.contains(directive.keyword)) {
          add_argument(accesses.at(directive.keyword), line);
        } else {
          read_other(directive.keyword, line);
        }
        line.expect_end();
      }
    }
    std::ranges::sort(file_.arguments, {}, [](const Argument& one) { return one.where.line; });
  }

private:
  Expression expression(LineReader& line) const { return {line, names_}; }

  std::vector<Expression> expressions(LineReader& line) const {
    std::vector<Expression> list{expression(line)};
    while (line.accept(",")) {
      list.push_back(expression(line));
    }
    return list;
  }

  void add_option(DeclaredOption option) {
    if (const DeclaredOption* earlier = file_.option(option.name())) {
      option.where.fail("{} is already declared in line {}", option.name(), earlier->where.line);
    }
    names_.push_back(option.name());
    file_.options.push_back(std::move(option));
  }

  void read_other(const std::string& keyword, LineReader& line) {
    const auto check_first = [&](bool is_repeated) {
      if (is_repeated) {
        line.where().fail("the file has another `{}` line; keep one", keyword);
      }
    };
    if (keyword == "kernel" || keyword == "launcher") {
      add_rival(keyword == "launcher", line);
    } else if (keyword == "require") {
      file_.requirements.push_back(expression(line));
    } else if (keyword == "bytes" || keyword == "operations") {
      std::optional<Expression>& amount = keyword == "bytes" ? file_.bytes : file_.operations;
      check_first(amount.has_value());
      line.accept("=");
      amount = expression(line);
    } else {
      check_first(!file_.tolerance.empty());
      line.accept("=");
      file_.tolerance = expressions(line);
      if (!line.is_at_end() && file_.tolerance.size() == 1) {
        file_.tolerance.push_back(expression(line));
      }
    }
  }

  void add_argument(Access access, LineReader& line) {
    Argument argument{line.where(), access};
    Names words;
    while (!line.next_word().empty()) {
      words.push_back(line.word(""));
    }
    std::erase(words, "const");
    if (words.size() < 2) {
      line.where().fail("a type and a name must come first, as in `{}`",
                        argument.is_array() ? "in float x[n]" : "value int count = n");
    }
    argument.name = words.back();
    argument.type = join({words.begin(), words.end() - 1}, " ");
    if (file_.option(argument.type) == nullptr && find_type(argument.type) == nullptr) {
      line.where().fail("{} is no type; use {}, or a name from a `define` line", argument.type,
                        type_names);
    }
    if (std::ranges::count(file_.arguments, argument.name, &Argument::name) > 0) {
      line.where().fail("another argument is named {} too", argument.name);
    }
    if (argument.is_array()) {
      read_array(line, argument);
    } else {
      line.expect("=");
      argument.value = expression(line);
      names_.push_back(argument.name);
    }
    file_.arguments.push_back(std::move(argument));
  }

  void read_array(LineReader& line, Argument& array) const {
    if (!line.is_next("[")) {
      line.where().fail("{0} needs its size, as in {0}[n]; a single number is a `value`",
                        array.name);
    }
    while (line.accept("[")) {
      if (line.is_next("]")) {
        line.where().fail("{} needs its size; that of a file is size(\"FILE.npy\")", array.name);
      }
      array.extents.push_back(expression(line));
      line.expect("]");
    }
    if (line.accept("=")) {
      read_contents(line, array);
    }
    if (line.accept("expect")) {
      array.expected_file = path_in(line, "the name of a .npy file in quotes");
    }
    if (!array.expected_file.empty() && !array.is_result()) {
      line.where().fail("only an `out` or `inout` array is compared with `expect`");
    }
    if (array.access == Access::out && array.states_contents() && !array.is_zeros) {
      line.where().fail("an `out` array can only start as zeros; make it `inout`");
    }
  }

  void read_contents(LineReader& line, Argument& array) const {
    if (line.accept("zeros")) {
      array.is_zeros = true;
    } else if (line.accept("random")) {
      line.expect("(");
      array.random_bounds = expressions(line);
      line.expect(")");
      if (array.random_bounds.size() != 2) {
        line.where().fail("write random(LOW, HIGH)");
      }
    } else {
      array.file = path_in(line, "zeros, random(LOW, HIGH) or \"FILE.npy\"");
    }
  }

  [[nodiscard]] std::string path_in(LineReader& line, std::string_view what) const {
    const std::string name = line.quoted(what);
    if (name.empty()) {
      line.where().fail("the file's name is empty");
    }
    return fs::path(file_.name).parent_path() / name;
  }

  /// A name ends at the first space outside of a template's arguments.
  static std::string function_name(LineReader& line) {
    std::string name = line.accept("::") ? "::" : "";
    name += line.word("the function's name");
    while (line.is_next("::") || line.is_next("<")) {
      if (line.accept("::")) {
        name += "::" + line.word("a name");
        continue;
      }
      std::size_t end = 0;
      for (int angles = 0, parentheses = 0; end == 0 || angles > 0; ++end) {
        if (end == line.rest().size()) {
          line.where().fail("the template's arguments have no closing >");
        }
        const auto is = [&](char letter) { return line.rest()[end] == letter ? 1 : 0; };
        parentheses += is('(') - is(')');
        angles += parentheses == 0 ? is('<') - is('>') : 0;
      }
      name += line.take(end);
    }
    return name;
  }

  void add_rival(bool is_launcher, LineReader& line) {
    Rival rival{line.where(), function_name(line), is_launcher};
    for (;;) {
      if (rival.grid.empty() && line.accept("grid")) {
        rival.grid = expressions(line);
      } else if (rival.block.empty() && line.accept("block")) {
        rival.block = expressions(line);
      } else if (!rival.shared_bytes && line.accept("shared")) {
        rival.shared_bytes = expression(line);
      } else {
        break;
      }
    }
    file_.rivals.push_back(std::move(rival));
  }

  KernelFile& file_;
  Names names_;
};

} // namespace

const DeclaredOption* KernelFile::option(std::string_view option_name) const {
  const auto found = std::ranges::find(options, option_name, &DeclaredOption::name);
  return found == options.end() ? nullptr : &*found;
}

const Argument* KernelFile::value(std::string_view value_name) const {
  const auto found = std::ranges::find(arguments, value_name, &Argument::name);
  return found == arguments.end() || found->is_array() ? nullptr : &*found;
}

std::set<std::string> KernelFile::tunings_in(const Expression& expression) const {
  std::set<std::string> names = expression.names();
  // A value can use only the values above it.
  for (const Argument& argument : std::views::reverse(arguments)) {
    const std::optional<Expression>& formula = argument.value;
    if (formula && names.contains(argument.name) && option(argument.name) == nullptr) {
      names.insert(formula->names().begin(), formula->names().end());
    }
  }
  std::erase_if(names, [&](const std::string& used) {
    return option(used) == nullptr || !option(used)->is_tuning();
  });
  return names;
}

bool KernelFile::needs_reference() const {
  return std::ranges::any_of(
      arguments, [](const Argument& one) { return one.is_result() && one.expected_file.empty(); });
}

std::optional<DeviceKind> device_of_file(const std::string& name) {
  const std::string extension = lower(fs::path(name).extension().string());
  if (extension == ".cu" || extension == ".hip") {
    return DeviceKind::gpu;
  }
  const bool is_cpp = extension == ".cpp" || extension == ".cc" || extension == ".cxx";
  return is_cpp ? std::optional(DeviceKind::cpu) : std::nullopt;
}

KernelFile read_kernel_file(const std::string& name) {
  const std::optional<DeviceKind> device = device_of_file(name);
  if (!device) {
    throw UsageError("{}: a kernel file's name ends in .cu or .hip for a GPU, or in .cpp for the "
                     "CPU; such a file may include a header",
                     name);
  }
  KernelFile file{name, *device};
  const std::vector<Directive> directives = directives_in(name);
  if (directives.empty()) {
    Location{name, 1}.fail(
        "the file has no `// gbench:` line; `gbench kernel --new FILE` writes an example");
  }
  DirectiveReader(file).read(directives);
  for (const Part part : {Part::reference, Part::kernel, Part::launcher}) {
    file.views[part] = view_of(name, part);
  }
  file.hash = hash_of(file, directives);
  complete_and_check(file, directives.back().where);
  return file;
}

} // namespace gbench::own
