#pragma once

#include "analyze/glossary.hpp"
#include "check/record.hpp"

namespace gbench::check {

/// Returns the nodes in those files. The ranks of one run on one host make one node. A file that is
/// empty or damaged is a node that is incomplete, and one that is not there throws FileError.
std::vector<NodeRecord> read_nodes(const Names& files, const analyze::Glossary& glossary);

} // namespace gbench::check
