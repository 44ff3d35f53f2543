# Builds the checkout that this file is in. docs/install.md has the commands.
context:
  version: "0.1.0"

package:
  name: gbench
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  string: ${{ "cpu" if cuda_version == "none" else "cuda" ~ cuda_version | replace(".", "") }}_h${{ hash }}_0
  skip: not linux
  script:
    file: build.sh
    env:
      GBENCH_CUDA: ${{ "OFF" if cuda_version == "none" else "ON" }}
      # Without a limit, Ninja may start more compilers than a login node allows.
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL", default="4") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
    - gzip
    # The build takes only headers from the toolkit. They are not under `host`, because the binary
    # records the toolkit's path, and conda cannot safely rewrite a path in a C++ string.
    - if: cuda_version != "none"
      then:
        - cuda-version ${{ cuda_version }}.*
        - cuda-nvcc-impl
        - cuda-cudart-dev
        - cuda-cupti-dev
        - cuda-driver-dev
        - cuda-nvml-dev
        - cuda-nvrtc-dev
        - cuda-nvtx-dev
        - libcublas-dev
  host:
    # These five are the releases of cmake/dependencies.cmake, and only their headers are used.
    - cli11 2.4.*
    - fmt 9.1.*
    - libboost-headers 1.84.*
    - nlohmann_json 3.11.*
    - xxhash 0.8.*
    - libhwloc
  run:
    # gbench compiles its CPU kernels with g++ and OpenMP on the node where they run.
    - gxx >=12
    - libgomp
  ignore_run_exports:
    from_package:
      - cli11
      - fmt
      - xxhash
      # GPU libraries are loaded on first use, so a node without a GPU does not need them.
      - cuda-cudart-dev
      - cuda-cupti-dev
      - cuda-nvcc-impl
      - cuda-nvrtc-dev
      - cuda-nvtx-dev
      - libcublas-dev
      - cuda-version

tests:
  - package_contents:
      bin:
        - gbench
      files:
        - share/doc/gbench/copyright
        - share/doc/gbench/licenses/*.txt
        - share/man/man1/gbench.1.gz
  - script:
      - gbench --version | grep -F ${{ version }}
      - export XDG_CACHE_HOME=$PWD/cache
      - gbench stream mc-calpin --array-size 1000 --ntimes 2 --no-batch > stream.csv
      - test "$(grep -c ,ok, stream.csv)" = 4
      - gbench analyze print stream.csv

about:
  summary: Verified CPU and GPU benchmarks
  license: MIT AND BSD-2-Clause AND BSD-3-Clause AND BSL-1.0 AND Apache-2.0 WITH LLVM-exception
  license_file:
    - LICENSE
    - NOTICE
    - licenses/
