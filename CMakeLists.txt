cmake_minimum_required(VERSION 3.25)
project(gbench VERSION 0.1.0 DESCRIPTION "Verified CPU and GPU benchmarks" LANGUAGES C CXX)

option(GBENCH_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(GBENCH_HIP "Build the HIP back end if ROCm is found" ON)
option(GBENCH_TESTS "Build the tests" OFF)
option(GBENCH_UNITY "Compile several files at a time, which shortens a first build" ON)
option(GBENCH_SANITIZE "With Clang: ASan, UBSan, and the fuzzers among the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Nothing that is timed is compiled here, so a shorter build is worth more than -O3.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# Files that are compiled together instantiate the standard library's templates only once.
set(CMAKE_UNITY_BUILD ${GBENCH_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12 CACHE STRING "The files that are compiled together")
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion)
if(NOT GBENCH_UNITY)
  # In a unity build, one file's names would shadow another's.
  add_compile_options(-Wshadow)
endif()

# GCC 12's own std::stable_sort sets this off in Clang 19.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# From 13 on, GCC suspects every look-up that takes a temporary key and returns a reference.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-dangling-reference)
endif()
if(GBENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(${sanitizers})
  add_compile_definitions(GBENCH_SANITIZE _GLIBCXX_ASSERTIONS)
endif()

add_subdirectory(src)

if(GBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
