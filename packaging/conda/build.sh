#!/usr/bin/env bash
# rattler-build runs this in a copy of the checkout.
set -euo pipefail

# The compilers' packages set CMAKE_ARGS. A missing library must fail the build, not be downloaded.
read -ra options <<<"${CMAKE_ARGS:-}"
options+=(-DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
  -DFETCHCONTENT_FULLY_DISCONNECTED=ON -DGBENCH_CUDA="$GBENCH_CUDA" -DGBENCH_HIP=OFF)

if [[ $GBENCH_CUDA == ON ]]; then
  # The compilers' packages keep CMake from searching the toolkit, so each header's folder is named.
  toolkit=$(echo "$BUILD_PREFIX"/targets/*-linux)
  options+=(-DCUDAToolkit_ROOT="$toolkit" -DCMAKE_REQUIRE_FIND_PACKAGE_CUDAToolkit=ON
    -DCMAKE_FIND_ROOT_PATH="$PREFIX;$CONDA_BUILD_SYSROOT;$toolkit"
    -D{NVML,CUBLAS,CUPTI}_INCLUDE_DIR="$toolkit/include")
fi

cmake -S . -B build-conda -G Ninja "${options[@]}"
cmake --build build-conda
cmake --install build-conda --strip
