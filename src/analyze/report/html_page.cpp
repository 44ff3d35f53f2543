#include "analyze/report/html_page.hpp"

#include "base/text.hpp"
#include "results/json.hpp"

#include <fmt/core.h>

#include <array>

namespace gbench::analyze {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 62rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { border-bottom: 1px solid #d0d7de; padding-bottom: .2rem; margin-top: 2.2rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { text-align: left; padding: .25rem 1.4rem .25rem 0; border-bottom: 1px solid #eaeef2 }
.numeric { text-align: right }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .15rem 1.4rem }
dt, .faint { color: #57606a } dd { margin: 0 }
section { border-left: 4px solid #d0d7de; padding: .1rem 1rem; margin: 1rem 0 }
section.bad { border-color: #cf222e; background: #ffebe9 }
section.doubtful { border-color: #bf8700; background: #fff8c5 }
.strong, figcaption b { font-weight: 600 } p.good { color: #1a7f37 }
figure { margin: 1.6rem 0; break-inside: avoid } svg { max-width: 100%; height: auto }
</style>
)";

const char* class_of(Style style) {
  constexpr std::array names{"plain", "strong", "faint", "good", "doubtful", "bad"};
  return names.at(static_cast<std::size_t>(style));
}

} // namespace

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(valid_utf8(text))) {
    escaped += contains("<>&\"'", {&letter, 1}) ? fmt::format("&#{};", static_cast<int>(letter))
                                                : std::string{letter};
  }
  return escaped;
}

void HtmlPage::title(const std::string& text) {
  body_ += fmt::format("<h2>{}</h2>\n", html_text(text));
}

void HtmlPage::facts(const std::vector<Facts>& facts) {
  body_ += "<dl>\n";
  for (const Facts& group : facts) {
    body_ += fmt::format("<dt>{}</dt><dd>{}</dd>\n", html_text(group.label),
                         html_text(join(group.items, ", ")));
  }
  body_ += "</dl>\n";
}

void HtmlPage::grid(const Grid& grid) {
  const auto cell = [&](std::string_view tag, std::size_t column, const std::string& text) {
    body_ +=
        fmt::format("<{0}{1}>{2}</{0}>", tag,
                    grid.headings[column].numeric ? R"( class="numeric")" : "", html_text(text));
  };
  body_ += "<div class=\"table\"><table>\n<tr>";
  for (std::size_t column = 0; column < grid.headings.size(); ++column) {
    cell("th", column, grid.headings[column].title);
  }
  grid.lines([&](const Grid::Line& line) {
    body_ += fmt::format("</tr>\n<tr class=\"{}\">", class_of(line.style));
    for (std::size_t column = 0; column < line.cells.size(); ++column) {
      cell("td", column, line.cells[column]);
    }
  });
  body_ += "</tr>\n</table></div>\n";
}

void HtmlPage::list(const std::string& caption, const Names& items, Style style) {
  body_ +=
      fmt::format("<section class=\"{}\"><h3>{}</h3><ul>\n", class_of(style), html_text(caption));
  for (const std::string& item : items) {
    body_ += fmt::format("<li>{}</li>\n", html_text(item));
  }
  body_ += "</ul></section>\n";
}

void HtmlPage::paragraph(const std::string& text, Style style) {
  body_ += fmt::format("<p class=\"{}\">{}</p>\n", class_of(style), html_text(text));
}

void HtmlPage::figure(const std::string& caption, const std::string& detail,
                      const std::string& svg) {
  body_ += fmt::format("<figure><figcaption><b>{}</b><br><span "
                       "class=\"faint\">{}</span></figcaption>\n{}</figure>\n",
                       html_text(caption), html_text(detail), svg);
}

std::string HtmlPage::document(const std::string& heading) const {
  return fmt::format("{0}<title>{1}</title>\n</head>\n<body>\n<h1>{1}</h1>\n{2}</body>\n</html>\n",
                     head, html_text(heading), body_);
}

} // namespace gbench::analyze
