// libFuzzer's entry points. The program fuzz_NAME feeds the parser of that name; see scripts/fuzz.

#include "parsers/properties.hpp"

#include <algorithm>

namespace {
const gbench::test::Parser* parser = nullptr;
} // namespace

/// Writes the seeds into the corpus, if the last argument is its folder.
// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it so
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  using namespace gbench;
  const std::string name = fs::path((*words)[0]).filename().string().substr(sizeof "fuzz");
  parser = &*std::ranges::find(test::parsers(), name, &test::Parser::name);
  const fs::path corpus = (*words)[*count - 1];
  for (std::size_t seed = 0; seed < parser->seeds.size() && fs::is_directory(corpus); ++seed) {
    write_file(corpus / ("seed-" + std::to_string(seed)), parser->seeds[seed]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  parser->check({bytes, size});
  return 0;
}
