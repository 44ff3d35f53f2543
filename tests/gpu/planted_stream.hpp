#pragma once

#include "support/run.hpp"

namespace gbench::test {

/// For a real GPU and for the emulator.
inline void check_planted_stream_kernels(Sandbox& sandbox, const std::string& options) {
  const auto planted = [&](const std::string& from, const std::string& to) {
    return sandbox.run("stream cuda-hip native" + options + "--array-size 5003" +
                       sandbox.plant("stream/gpu_native.cu", from, to));
  };
  check_wrong(planted("(array) + i)", "(array))"), "the first at a[2]");
  check_wrong(planted("output[i] = result;", ""), "395 wrong elements, the first at a[4608]");
  check_wrong(planted("map<op>(arguments);", ""), "5003 wrong elements");
  check_wrong(planted("i < size % tile_size", "i < tile_size"), "a[5003] (outside the array)");
}

} // namespace gbench::test
