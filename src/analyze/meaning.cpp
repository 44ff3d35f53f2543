#include "analyze/meaning.hpp"

#include "base/console.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>

namespace gbench::analyze {
namespace {

const std::string megabytes = "MB/s";
const std::string gigabytes = "GB/s";

/// A column that follows from a column of text. `derive` sees each distinct text once, and the
/// frame's own cell is kept where there is one.
Series derived(const Frame& frame, const Column& column, const Series& from, bool keeps_own,
               const std::function<std::string(const std::string&)>& derive) {
  const Series& own = frame[column.name];
  std::vector<Value> levels{Value{}};
  for (const Value& level : from.levels()) {
    const std::string text = is_set(level) ? derive(to_text(level)) : "";
    levels.push_back(text.empty() ? Value{} : Value{text});
  }
  const auto first_own = static_cast<std::uint32_t>(levels.size());
  levels.insert(levels.end(), own.levels().begin(), own.levels().end());
  std::vector<std::uint32_t> codes(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    if (keeps_own && own.has(row)) {
      codes[row] = first_own + own.code(row);
    } else if (from.has(row)) {
      codes[row] = 1 + from.code(row);
    }
  }
  return {column, std::move(levels), std::move(codes)};
}

/// "stencils openmp basic copy" for sbench's name of that class; any other name as it is.
std::string path_of(const std::string& benchmark_name) {
  constexpr std::string_view package = "stencil_benchmarks.benchmarks_collection.";
  if (!benchmark_name.starts_with(package)) {
    return benchmark_name;
  }
  std::string path;
  for (const char letter : benchmark_name.substr(package.size())) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool follows_word =
        !path.empty() && std::isalpha(static_cast<unsigned char>(path.back())) != 0;
    if ((std::isupper(byte) != 0 || std::isdigit(byte) != 0) && follows_word) {
      path += '-';
    }
    path += letter == '.' ? ' ' : static_cast<char>(std::tolower(byte));
  }
  std::ranges::replace(path, '_', '-');
  return path;
}

/// sbench's files do not say.
Series units_of(const Frame& frame) {
  return derived(frame, {column::bandwidth_unit}, frame[column::benchmark], true,
                 [](const std::string& name) {
                   return path_of(name).starts_with("stream") ? megabytes : gigabytes;
                 });
}

std::vector<Value> units_in_use(const Frame& frame) {
  Rows rows = frame.all_rows();
  std::erase_if(rows, [&rate = frame[column::bandwidth]](RowIndex row) { return !rate.has(row); });
  return units_of(frame).distinct(rows);
}

/// A basic stencil is named after its path's last word, the others after their stencil.
std::string name_in_path(const std::string& path) {
  const Names words = split(path, ' ');
  if (words.size() != 4) {
    return "";
  }
  const std::string& name = words[2] == "basic" ? words[3] : words[2];
  return name == "copy-1d" ? "copy" : name;
}

Keys keys_of_kind(const Frame& frame, const Glossary& glossary, const std::string& family_name,
                  Kind kind) {
  Keys keys;
  for (const Series& series : frame.columns) {
    if (glossary.in_family(family_name, series.column()).kind == kind) {
      keys.push_back(&series);
    }
  }
  return keys;
}

} // namespace

void standardize(Frame& frame) {
  const auto derive = [&](const Column& column, bool keeps_own, const auto& rule) {
    frame.set(derived(frame, column, frame[column::benchmark], keeps_own, rule));
  };
  frame.set(units_of(frame));
  derive({column::benchmark, Kind::label}, false, path_of);
  derive({column::name, Kind::label}, true, name_in_path);
  derive({family, Kind::label}, false, [](const auto& path) { return split(path, ' ').front(); });
}

std::string bandwidth_unit(const Frame& frame) {
  const std::vector<Value> units = units_in_use(frame);
  return units.size() == 1 ? to_text(units.front()) : "";
}

void to_gigabytes(Frame& frame) {
  const Series* rate = frame.find(column::bandwidth);
  if (rate == nullptr) {
    return;
  }
  const Series units = units_of(frame);
  std::vector<double> rates(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    rates[row] = rate->number(row) / (units.text(row) == megabytes ? 1e3 : 1);
  }
  frame.set({rate->column(), std::move(rates)});
  frame.set(derived(frame, units.column(), units, false, [](const auto&) { return gigabytes; }));
}

void unify_bandwidth_units(Frame& frame) {
  if (units_in_use(frame).size() > 1) {
    console::note("the rows have both MB/s and GB/s, so bandwidth is shown in GB/s");
    to_gigabytes(frame);
  }
}

Rows ok_rows(const Frame& frame) {
  Rows rows = frame.all_rows();
  std::erase_if(rows, [&state = frame[column::status]](RowIndex row) {
    return state.has(row) && state.text(row) != status::ok;
  });
  return rows;
}

Keys problem_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name) {
  return keys_of_kind(frame, glossary, family_name, Kind::problem);
}

Keys setup_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name) {
  Keys keys;
  for (const std::string& name : {column::benchmark, column::backend, column::device_name,
                                  column::host, column::device, column::device_address}) {
    if (const Series* series = frame.find(name)) {
      keys.push_back(series);
    }
  }
  for (const Kind kind : {Kind::tuning, Kind::measuring}) {
    std::ranges::copy_if(keys_of_kind(frame, glossary, family_name, kind), std::back_inserter(keys),
                         [](const Series* series) { return series->name() != column::device; });
  }
  return keys;
}

Names description(const Keys& keys, RowIndex row) {
  Names parts;
  for (const Series* key : keys) {
    if (!key->has(row)) {
      continue;
    }
    const Column& column = key->column();
    const bool is_slot = !column.tuple.empty();
    if (is_slot && !parts.empty() && parts.back().starts_with(column.tuple + " ")) {
      parts.back() += " " + key->text(row);
    } else if (column.kind == Kind::label) {
      parts.push_back(key->text(row));
    } else {
      parts.push_back((is_slot && column.name.ends_with("-0") ? column.tuple : column.name) + " " +
                      key->text(row));
    }
  }
  return parts;
}

std::string describe(const Keys& keys, RowIndex row) {
  return join(description(keys, row), ", ");
}

std::string describe_point(const Frame& frame, const Glossary& glossary, RowIndex row) {
  Keys keys{&frame[column::benchmark], &frame[column::name], &frame[column::metric]};
  // Options that are the same wherever they apply say little about one point.
  std::ranges::copy_if(
      problem_keys(frame, glossary, frame[family].text(row)), std::back_inserter(keys),
      [](const Series* key) { return std::ranges::count_if(key->levels(), is_set) > 1; });
  return describe(keys, row);
}

bool is_cpu(const Frame& frame, RowIndex row) {
  return frame[column::backend].text(row) == "openmp" ||
         frame[column::device_address].text(row).starts_with("cpus");
}

std::string describe_device(const Frame& frame, RowIndex row) {
  const bool is_gpu = !is_cpu(frame, row) && frame[column::device].has(row);
  const std::string name = frame[column::device_name].text(row);
  return std::string(trim(fmt::format("{} {}{}", frame[column::host].text(row),
                                      is_gpu ? "GPU " + frame[column::device].text(row) : "CPU",
                                      name.empty() ? "" : " (" + name + ")")));
}

Keys device_keys(const Frame& frame) {
  return {&frame[column::host], &frame[column::device_name], &frame[column::backend],
          &frame[column::device], &frame[column::device_address]};
}

} // namespace gbench::analyze
