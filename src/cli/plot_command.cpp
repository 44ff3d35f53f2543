#include "analyze/meaning.hpp"
#include "analyze/plot/gnuplot.hpp"
#include "analyze/plot/roofline.hpp"
#include "analyze/query/pattern.hpp"
#include "analyze/whole_files.hpp"
#include "base/console.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cli/analysis.hpp"
#include "cli/run_options.hpp"
#include "gbench/errors.hpp"
#include "sweep/scalar.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

using namespace analyze;

const Text picture_file{{.name = "output",
                         .role = Role::run,
                         .help = "Write a .png, .svg or .pdf file",
                         .when_unset = "draw on the terminal",
                         .letter = 'o',
                         .placeholder = "FILE"}};

const Flag ascii{
    {.name = "ascii", .role = Role::run, .help = "Draw on the terminal, even with -o"}};

const Text y_column{{.name = "select",
                     .role = Role::run,
                     .help = "The column along y. The last --group runs along x, and the others "
                             "give the lines",
                     .when_unset = "the benchmark's headline: its rate, or time if it has none",
                     .letter = 's',
                     .placeholder = "COLUMN"}};

const Flag uniform{{.name = "uniform",
                    .role = Role::run,
                    .help = "Space the values of x evenly",
                    .negation = "non-uniform"}};

const Flag log_y{{.name = "log-y",
                  .role = Role::run,
                  .help = "Make y logarithmic. Times that span a wide range get that anyway, "
                          "unless you give --no-log-y"}};

const Text limits{{.name = "ylim",
                   .role = Role::run,
                   .help = "The ends of y in the file's unit; with --relative-to, as fractions",
                   .arity = 2,
                   .placeholder = "LOW HIGH"}};

const Text chart_title{{.name = "title",
                        .role = Role::run,
                        .help = "The title",
                        .when_unset = "the benchmark and the device",
                        .letter = 't',
                        .placeholder = "TEXT"}};

const Text reference{{.name = "reference",
                      .role = Role::run,
                      .help = "A dashed line, in the file's unit; repeatable",
                      .repeatable = true,
                      .letter = 'r',
                      .placeholder = "LABEL=VALUE"}};

const Text relative_to{{.name = "relative-to",
                        .role = Role::run,
                        .help = "Show percentages of this value, in the file's unit",
                        .placeholder = "VALUE"}};

const Text label_regex{{.name = "label-regex",
                        .role = Role::run,
                        .help = "Rewrite the lines' labels; \\1 is a group. Repeatable",
                        .repeatable = true,
                        .placeholder = "/PATTERN/TEXT/"}};

const Integer dpi{{.name = "dpi",
                   .role = Role::run,
                   .help = "The resolution of a PNG",
                   .when_unset = "300",
                   .minimum = 20,
                   .maximum = 1200}};

const Flag roofline{{.name = "roofline",
                     .role = Role::run,
                     .help =
                         "Draw each row that has operations and bytes under its device's roofs. "
                         "Rows of compute, memory and stream give measured roofs"}};

double number_for(const Parameter& option, std::string_view text) {
  return for_option(option, [&] { return parse_real(text); });
}

ChartRequest chart_request(const Invocation& call) {
  for (const Parameter* option :
       Parameters{&y_column, &options::group, &options::auto_group, &options::aggregation, &uniform,
                  &log_y, &relative_to}) {
    if (call.is_on(roofline) && !call.all(*option).empty()) {
      throw UsageError("--{} cannot act with --roofline, whose axes are fixed", option->name);
    }
  }
  ChartRequest request{arrangement_of(call, y_column), call.is_on(uniform)};
  if (const Names ends = call.all(limits); !ends.empty()) {
    request.limits = {number_for(limits, ends[0]), number_for(limits, ends[1])};
    if (request.limits->first >= request.limits->second) {
      throw UsageError("--ylim {}: the lower limit comes first", join(ends, " "));
    }
  }
  for (const std::string& text : call.all(reference)) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
      throw UsageError("--reference {}: write LABEL=VALUE", text);
    }
    request.references.push_back(
        {text.substr(0, equals), number_for(reference, text.substr(equals + 1))});
  }
  if (call.options.has(relative_to)) {
    request.relative_to = number_for(relative_to, call.options[relative_to]);
    if (*request.relative_to <= 0) {
      call.options.refuse(relative_to, "it must be above zero");
    }
  }
  if (!call.all(log_y).empty()) {
    request.log_y = call.is_on(log_y);
  }
  const auto is_not_positive = [](const Reference& line) { return line.value <= 0; };
  if (call.is_on(log_y) && ((request.limits && request.limits->first <= 0) ||
                            std::ranges::any_of(request.references, is_not_positive))) {
    throw UsageError("with --log-y, --ylim and --reference must be above zero");
  }
  return request;
}

std::vector<std::pair<Pattern, std::string>> label_rules(const Invocation& call) {
  std::vector<std::pair<Pattern, std::string>> rules;
  for (const std::string& text : call.all(label_regex)) {
    const std::size_t middle = text.empty() ? std::string::npos : text.find(text.front(), 1);
    if (middle == std::string::npos || middle + 1 == text.size() || text.back() != text.front()) {
      throw UsageError("--label-regex {}: write /PATTERN/TEXT/", text);
    }
    rules.emplace_back(Pattern(text.substr(1, middle - 1)),
                       text.substr(middle + 1, text.size() - middle - 2));
  }
  return rules;
}

std::optional<Picture> file_picture(const Invocation& call, const Names& inputs) {
  static const std::map<std::string, Picture> pictures{
      {".png", Picture::png}, {".svg", Picture::svg}, {".pdf", Picture::pdf}};
  const std::string extension =
      lower(fs::path(call.options.value_or(picture_file, "")).extension().string());
  if (!pictures.contains(extension)) {
    call.options.refuse(picture_file, "the name must end in .png, .svg or .pdf");
  }
  if (extension != ".png") {
    call.options.refuse(dpi, "only a PNG has dots");
  }
  if (!call.options.has(picture_file)) {
    if (!call.options.value_or(ascii, true)) {
      call.options.refuse(ascii, "that leaves nowhere to draw; add -o FILE");
    }
    return std::nullopt;
  }
  check_output(call.options[picture_file], inputs);
  return pictures.at(extension);
}

int plot(const Invocation& call) {
  const ChartRequest request = chart_request(call);
  const auto rules = label_rules(call);
  const Names files = result_files(call.operands);
  const std::optional<Picture> picture = file_picture(call, files);
  Glossary glossary = glossary_of(call.catalogue);
  ResultSet results = read_results(files, glossary);
  add_file_names(results);
  Frame& frame = results.frame;
  apply_filter(frame, call);
  standardize(frame);
  if (const std::size_t others = frame.size - ok_rows(frame).size(); others > 0) {
    console::note(fmt::format("{} skipped, failed or wrong rows are left out", others));
  }
  Chart chart = call.is_on(roofline) ? make_roofline(frame, glossary, request)
                                     : make_chart(std::move(frame), glossary, request);
  chart.title = call.options.value_or(
      chart_title, chart.title.empty() ? fs::path(files.front()).filename().string() : chart.title);
  for (Curve& curve : chart.curves) {
    for (const auto& [pattern, replacement] : rules) {
      curve.label = pattern.replace(curve.label, replacement);
    }
  }
  defer_signals();
  if (picture) {
    write_to(call.options[picture_file],
             draw(chart, *picture, static_cast<int>(call.options.value_or(dpi, 300))));
  }
  if (!picture || call.is_on(ascii)) {
    write_to(fs::path(), draw(chart, Picture::text, std::clamp(console::columns() - 1, 60, 160)));
  }
  return exit_code::success;
}

} // namespace

Command plot_command() {
  return {.path = "analyze plot",
          .operands = "FILE...",
          .summary = "Draw results with gnuplot",
          .example = "results.csv -g name -g array-size -s bandwidth -o bandwidth.png",
          .parameters = {&picture_file, &ascii, &roofline, &options::filter, &y_column,
                         &options::group, &options::auto_group, &options::aggregation, &uniform,
                         &log_y, &limits, &chart_title, &reference, &relative_to, &label_regex,
                         &dpi, &options::quiet},
          .run = plot};
}

} // namespace gbench
