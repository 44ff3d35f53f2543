#pragma once

#include "results/writer.hpp"

#include <utility>

namespace gbench {

/// Facts about a run, each under a JSON pointer such as /cpu/cores.
using Context = std::vector<std::pair<std::string, Value>>;

/// Replaces the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

/// The file is a whole document after every row.
std::unique_ptr<Writer> make_json_writer(Sink& sink, const Schema& schema, const Context& context);

} // namespace gbench
