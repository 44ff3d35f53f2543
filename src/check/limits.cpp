#include "check/limits.hpp"

#include "base/files.hpp"
#include "check/tests.hpp"
#include "gbench/errors.hpp"
#include "results/json_value.hpp"

namespace gbench::check {
namespace {

const std::string models_key = "models";

bool is_same(double one, double other) {
  return one == other || (std::isnan(one) && std::isnan(other));
}

/// Letter case and underscores do not matter, as in a result file's header.
std::string plain_key(const std::string& key) {
  std::string plain = lower(trim(key));
  std::ranges::replace(plain, '_', '-');
  return plain;
}

class LimitsReader {
public:
  LimitsReader(Limits& limits, std::string file) : limits_(limits), file_(std::move(file)) {}

  void read() {
    const Json document = parse();
    require_object(document, "");
    for (const auto& [key, value] : document.items()) {
      if (plain_key(key) != models_key) {
        read_percent(key, value);
      }
    }
    // A model's own limit is more specific, and so takes precedence.
    for (const auto& [key, value] : document.items()) {
      if (plain_key(key) == models_key) {
        read_models(value);
      }
    }
  }

private:
  [[noreturn]] void refuse(const std::string& place, const std::string& fault) const {
    throw UsageError("--limits {}: {}{}", file_, place.empty() ? "" : printable(place) + ": ",
                     fault);
  }

  [[noreturn]] void refuse_key(const std::string& place, const std::string& key,
                               const Names& known) const {
    const std::string guess = nearest(plain_key(key), known);
    refuse(place, "there is no such limit; " + (guess.empty() ? "the keys are " + join(known, ", ")
                                                              : "did you mean " + guess + "?"));
  }

  [[nodiscard]] Json parse() const {
    std::vector<std::set<std::string>> keys;
    const auto refuse_repeats = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
      if (event == Json::parse_event_t::object_start) {
        keys.emplace_back();
      } else if (event == Json::parse_event_t::object_end) {
        keys.pop_back();
      } else if (event == Json::parse_event_t::key &&
                 !keys.back().insert(plain_key(parsed.get<std::string>())).second) {
        refuse(parsed.get<std::string>(), "it is given twice; keep one");
      }
      return true;
    };
    try {
      return Json::parse(read_file(file_), refuse_repeats, true, true);
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      refuse("", fmt::format("this is not JSON in UTF-8:{}",
                             printable(message.substr(message.find(']') + 1))));
    }
  }

  void require_object(const Json& value, const std::string& place) const {
    if (!value.is_object()) {
      refuse(place, "write an object in braces, as `gbench check --print-limits` does");
    }
  }

  void read_bounds(const std::string& place, const Json& value, Bounds& bounds, double most) const {
    if (!value.is_object()) {
      refuse(place, R"(write {"fail": NUMBER, "warn": NUMBER}, or only one of the two)");
    }
    for (const auto& [key, number] : value.items()) {
      const std::string name = fmt::format("{}.{}", place, key);
      if (plain_key(key) != "fail" && plain_key(key) != "warn") {
        refuse_key(name, key, {"fail", "warn"});
      }
      if (!number.is_null() && (!number.is_number() || number < 0 || number > most)) {
        refuse(name, std::isinf(most) ? "write a number in the test's unit, or null for no limit"
                                      : "write a percentage from 0 to 100, or null for no limit");
      }
      (plain_key(key) == "fail" ? bounds.fail : bounds.warn) =
          number.is_null() ? NAN : number.get<double>();
    }
  }

  void read_percent(const std::string& key, const Json& value) {
    const std::string name = plain_key(key);
    if (!limits_.percent.contains(name)) {
      Names known{models_key};
      for (const auto& [other, bounds] : limits_.percent) {
        known.push_back(other);
      }
      refuse_key(key, key, known);
    }
    Bounds& bounds = limits_.percent.at(name);
    const Bounds before = bounds;
    read_bounds(key, value, bounds, 100);
    for (const double percent : {bounds.fail, bounds.warn}) {
      if (percent > 0 && percent < 1) {
        refuse(key, fmt::format("{} looks like a fraction; write it in percent", percent));
      }
    }
    if (is_same(before.fail, bounds.fail) && is_same(before.warn, bounds.warn)) {
      return;
    }
    limits_.changed.insert(name);
    for (auto& [model, own] : limits_.models) {
      std::erase_if(own, [&](const auto& entry) { return test_of(entry.first) == name; });
    }
  }

  static std::string test_of(const std::string& key) { return key.substr(0, key.find(" (")); }

  void read_models(const Json& models) {
    require_object(models, models_key);
    Names known{test::nvlinks};
    std::ranges::transform(rate_tests(), std::back_inserter(known), &RateTest::name);
    for (const auto& [model, tests] : models.items()) {
      require_object(tests, fmt::format("{}.{}", models_key, model));
      for (const auto& [key, value] : tests.items()) {
        const std::string place = fmt::format("{}.{}.{}", models_key, model, key);
        if (std::ranges::count(known, test_of(plain_key(key))) == 0) {
          refuse_key(place, key, known);
        }
        Limit& limit = limits_.models[model][plain_key(key)];
        read_bounds(place, value, limit.bounds, HUGE_VAL);
        limit.basis = "this model's limit in " + file_;
      }
    }
  }

  Limits& limits_;
  std::string file_;
};

std::string bounds_text(const Bounds& bounds) {
  const auto number = [](double value) {
    return std::isnan(value) ? "null" : fmt::format("{}", value);
  };
  return fmt::format(R"({{"fail": {}, "warn": {}}})", number(bounds.fail), number(bounds.warn));
}

/// Formats a JSON object with a line for each member.
std::string object_text(const std::vector<std::pair<std::string, std::string>>& members,
                        std::size_t depth) {
  Names lines;
  for (const auto& [key, value] : members) {
    lines.push_back(fmt::format("\n{:{}}{}: {}", "", 2 * depth, dump(Json(key)), value));
  }
  return members.empty()
             ? "{}"
             : fmt::format("{{{}\n{}}}", join(lines, ","), std::string(2 * (depth - 1), ' '));
}

} // namespace

Limits built_in_limits() {
  // docs/check.md lists each with its test.
  return {{{test::memory_bandwidth, {80, 87}},
           {test::vector_rate, {70}},
           {test::matrix_rate, {70}},
           {unmeasured_architecture, {60}},
           {test::same_model, {95}},
           {test::h2d_bandwidth, {45, 70}},
           {test::d2h_bandwidth, {45, 70}},
           {test::peer_bandwidth, {45, 60}},
           {peer_pairs, {80}},
           {test::nvlinks, {.warn = 1}},
           {test::memory_test, {.warn = 50}},
           {test::sustained_compute, {70, 80}},
           {cpu_sustained_compute, {50, 70}},
           {test::cpu_bandwidth, {70, 85}},
           {test::cpu_latency, {70, 85}},
           {test::launch_latency, {.warn = 50}}}};
}

void apply_limits_file(Limits& limits, const std::string& file) {
  LimitsReader(limits, file).read();
}

std::string limits_text(const Limits& limits) {
  std::vector<std::pair<std::string, std::string>> members;
  members.reserve(limits.percent.size() + 1);
  for (const auto& [key, bounds] : limits.percent) {
    members.emplace_back(key, bounds_text(bounds));
  }
  decltype(members) models;
  for (const auto& [model, tests] : limits.models) {
    decltype(members) own;
    for (const auto& [key, limit] : tests) {
      own.emplace_back(key, bounds_text(limit.bounds));
    }
    models.emplace_back(model, object_text(own, 3));
  }
  members.emplace_back(models_key, object_text(models, 2));
  return object_text(members, 1) + '\n';
}

} // namespace gbench::check
