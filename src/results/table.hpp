#pragma once

#include "results/layout.hpp"
#include "results/writer.hpp"

namespace gbench {

/// Both print when the run ends. Until then a Markdown file holds a plain table of the rows so far.
std::unique_ptr<Writer> make_table_writer(Sink& sink, const Schema& schema,
                                          const TableChoices& choices,
                                          const std::vector<const Benchmark*>& benchmarks);
std::unique_ptr<Writer> make_markdown_writer(Sink& sink, const Schema& schema,
                                             const TableChoices& choices,
                                             const std::vector<const Benchmark*>& benchmarks);

} // namespace gbench
