#include "own_kernel/source_view.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "own_kernel/source_lines.hpp"

#include <algorithm>
#include <optional>

namespace gbench::own {
namespace {

constexpr std::size_t most_view_lines = 2'000'000;

bool starts_with_any(const std::string& text, const Names& starts) {
  return std::ranges::any_of(starts, [&](const auto& start) { return text.starts_with(start); });
}

/// Returns the directive that is an include guard, or null.
const SourceLine* include_guard(const std::vector<SourceLine>& lines) {
  const auto has_code = [](const SourceLine& line) { return !trim(line.code).empty(); };
  const auto first = std::ranges::find_if(lines, has_code);
  const auto second = first == lines.end() ? first : std::find_if(first + 1, lines.end(), has_code);
  if (second == lines.end()) {
    return nullptr;
  }
  const auto [test, name] = directive_of(first->code);
  return test == "ifndef" &&
                 directive_of(second->code) == std::pair{std::string_view("define"), name}
             ? &*first
             : nullptr;
}

class ViewBuilder {
public:
  explicit ViewBuilder(Part part) : part_(part) {}

  SourceView build(const std::string& file) && {
    add_file(file);
    return std::move(view_);
  }

private:
  /// An #if that is open.
  struct Conditional {
    /// The present branch is known to be left out.
    bool is_skipped = false;
    /// An earlier branch, or this one, is known to be taken.
    bool is_settled = false;
    bool has_unknown_test = false;
    /// It lies within a branch that is left out.
    bool is_hidden = false;
    std::set<std::string> included_before{};
  };

  /// Returns nothing if only the compiler can tell.
  [[nodiscard]] std::optional<bool> outcome(std::string_view directive,
                                            std::string_view rest) const {
    std::string test(rest);
    std::erase_if(test, [](char letter) { return contains(" \t()", {&letter, 1}); });
    const bool is_negated = directive.ends_with("ndef") || test.starts_with('!');
    test.erase(0, test.starts_with('!') ? 1 : 0);
    test.erase(0, test.starts_with("defined") ? std::string_view("defined").size() : 0);
    const std::map<std::string, bool> known{{"0", false},
                                            {"1", true},
                                            {"GBENCH_REFERENCE", part_ == Part::reference},
                                            {"GBENCH_LAUNCHER", part_ == Part::launcher}};
    if (directive == "else") {
      return true;
    }
    return known.contains(test) ? std::optional(known.at(test) != is_negated) : std::nullopt;
  }

  [[nodiscard]] bool is_skipping() const { return !open_.empty() && open_.back().is_skipped; }

  /// Returns whether the directive belongs to the view.
  bool follow_conditional(std::string_view directive, std::optional<bool> holds) {
    if (directive.starts_with("if")) {
      open_.push_back(
          {.is_settled = is_skipping(), .is_hidden = is_skipping(), .included_before = included_});
    }
    if (open_.empty()) {
      return true; // the compiler reports it
    }
    Conditional& branch = open_.back();
    const bool is_shown = !branch.is_hidden;
    if (branch.has_unknown_test) {
      included_ = branch.included_before;
    }
    if (directive == "endif") {
      open_.pop_back();
    } else {
      branch.is_skipped = branch.is_settled || holds == false;
      branch.has_unknown_test = branch.has_unknown_test || (!branch.is_settled && !holds);
      branch.is_settled = branch.is_settled || holds == true;
    }
    return is_shown;
  }

  void add_file(const std::string& file) {
    const std::vector<SourceLine> lines = source_lines(read_file_once(file));
    const SourceLine* guard = include_guard(lines);
    const bool has_pragma = std::ranges::any_of(lines, is_pragma_once);
    const std::string identity = fs::weakly_canonical(file);
    if ((guard != nullptr || has_pragma) && !included_.insert(identity).second) {
      return;
    }
    if (stack_.size() > 100 || view_.lines.size() > most_view_lines) {
      throw UsageError("{} is included again and again; give it a #pragma once", file);
    }
    stack_.push_back(file);
    // A header that was put in place within an #if may be put in place again after it.
    const std::string once =
        fmt::format("GBENCH_ONCE_{}", once_.emplace(identity, once_.size()).first->second);
    if (has_pragma) {
      view_.lines.push_back({{file, 1}, fmt::format("#ifndef {0}\n#define {0}", once), "", true});
    }
    for (const SourceLine& line : lines) {
      add_line({file, line.number}, is_pragma_once(line) ? "" : line.code, &line == guard);
    }
    if (has_pragma) {
      view_.lines.push_back({{file, 1}, "#endif", "", true});
    }
    stack_.pop_back();
  }

  static bool is_pragma_once(const SourceLine& line) {
    const auto [directive, rest] = directive_of(line.code);
    return directive == "pragma" && rest == "once";
  }

  void add_line(const Location& where, const std::string& code, bool is_guard) {
    const auto [directive, rest] = directive_of(code);
    ViewLine line{where, code};
    line.is_conditional =
        directive.starts_with("if") || directive.starts_with("el") || directive == "endif";
    if (line.is_conditional
            ? !follow_conditional(directive, is_guard ? true : outcome(directive, rest))
            : is_skipping()) {
      return;
    }
    line.is_certain = std::ranges::none_of(open_, &Conditional::has_unknown_test);
    if (directive != "include") {
      for_each_identifier(code, [&](std::size_t, std::string_view name) {
        view_.identifiers.emplace(name, where);
      });
    } else if (add_header(rest, line)) {
      return;
    }
    view_.lines.push_back(std::move(line));
  }

  /// Returns whether it is the user's own, and so has taken the line's place.
  bool add_header(std::string_view operand, ViewLine& line) {
    if (!operand.starts_with('"') && !operand.starts_with('<')) {
      view_.is_incomplete = true;
      return false;
    }
    const std::string name(operand.substr(1, operand.find_first_of("\">", 1) - 1));
    std::vector<fs::path> folders{fs::path(line.where.file).parent_path(),
                                  fs::path(stack_.front()).parent_path()};
    // A program named `vector` beside the file is no header.
    folders.resize(operand.starts_with('<') && is_standard_header(name) ? 0 : folders.size());
    for (const fs::path& folder : folders) {
      if (std::error_code unreadable; fs::is_regular_file(folder / name, unreadable)) {
        view_.files.insert(folder / name);
        add_file(folder / name);
        return true;
      }
    }
    const bool is_toolkits = operand.starts_with('<') || is_standard_header(name) ||
                             starts_with_any(name, {"cu", "hip", "roc", "thrust/", "mma.h"});
    line.header = is_toolkits ? name : "";
    view_.is_incomplete = view_.is_incomplete || !is_toolkits;
    return false;
  }

  Part part_;
  SourceView view_;
  std::vector<Conditional> open_;
  /// The headers that need only be read once, and are certain to have been read by now.
  std::set<std::string> included_;
  std::map<std::string, std::size_t> once_;
  Names stack_;
};

} // namespace

SourceView view_of(const std::string& file, Part part) {
  return ViewBuilder(part).build(file);
}

std::pair<std::string_view, std::string_view> directive_of(std::string_view code) {
  code = trim(code);
  if (!code.starts_with('#')) {
    return {};
  }
  code = trim(code.substr(1));
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(code, is_in_identifier) - code.begin());
  return {code.substr(0, length), trim(code.substr(length))};
}

bool is_standard_header(const std::string& header) {
  return header.find_first_of("./") == std::string::npos ||
         contains(" assert.h float.h inttypes.h limits.h math.h stddef.h stdint.h stdio.h stdlib.h "
                  "string.h omp.h cuda.h cuda_runtime.h cuda_runtime_api.h "
                  "device_launch_parameters.h hip/hip_runtime.h cuda_fp16.h hip/hip_fp16.h ",
                  " " + header + " ");
}

bool is_device_header(const std::string& header) {
  return starts_with_any(header,
                         {"cuda_fp", "cuda_bf16.h", "cuda_pipeline", "cuda/", "mma.h",
                          "cooperative_groups", "math_constants.h", "cub/block/", "cub/warp/"});
}

bool is_gpu_library(const std::string& header) {
  return starts_with_any(header, {"cub/", "hipcub/", "rocprim/", "mma.h", "cooperative_groups",
                                  "hip/hip_cooperative_groups", "cuda_pipeline", "cuda/pipeline",
                                  "cuda/barrier", "curand_kernel.h"});
}

} // namespace gbench::own
