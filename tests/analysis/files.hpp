#pragma once

#include "support/run.hpp"

namespace gbench::test {

inline const std::string peers_files = GBENCH_SOURCE_DIR "/../shared/data/";

/// Two kernels at three sizes, the last of which failed for triad.
inline const std::string small_sweep =
    "row,name,bandwidth,bandwidth-unit,percent-of-peak,time,status,reason,array-size,block-size,"
    "compiler-flags,verify,benchmark-name,device-name,format-version\n"
    "0,copy,1000.5,MB/s,10.005,0.001,ok,,1024,64,'-O2,True,stream cuda-hip native,GPU A,1\n"
    "1,triad,2000,MB/s,20,0.002,ok,,1024,64,'-O2,True,stream cuda-hip native,GPU A,1\n"
    "2,copy,3000,MB/s,30,0.003,ok,,4096,64,'-O2,True,stream cuda-hip native,GPU A,1\n"
    "3,triad,4000,MB/s,40,0.004,ok,,4096,128,'-O2,False,stream cuda-hip native,GPU A,1\n"
    "4,copy,8000,MB/s,80,0.005,ok,,16384,128,'-O2,True,stream cuda-hip native,GPU A,1\n"
    "5,triad,nan,,nan,nan,failed,\"no, \"\"memory\"\"\",16384,128,'-O2,True,stream cuda-hip "
    "native,GPU A,1\n";

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Runs the command in a folder whose a.csv has that content.
inline Result run_on(const std::string& content, const std::string& command) {
  Sandbox sandbox;
  sandbox.write("a.csv", content);
  return sandbox.run(command);
}

} // namespace gbench::test
