c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
# The package runs on systems with this glibc or a later one, such as RHEL 8.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
# The toolkit whose headers the CUDA back end is built with, or "none" to leave that back end out.
cuda_version: ["12.9"]
