# Each library is the system's if it has one, else a pinned release: cluster users have no root.
# A library whose code gets into the binary also needs a line in NOTICE and its text in licenses/.
include(FetchContent)

function(gbench_require name repository commit)
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit}
                       FIND_PACKAGE_ARGS ${ARGN})
  # Their headers' warnings are not ours. FetchContent's own SYSTEM breaks downloads in CMake 3.25.1.
  set_property(DIRECTORY PROPERTY SYSTEM ON)
  FetchContent_MakeAvailable(${name})
  set_property(DIRECTORY PROPERTY SYSTEM OFF)
  set(${name}_VERSION "${${name}_VERSION}" PARENT_SCOPE)
endfunction()

set(FMT_INSTALL OFF CACHE BOOL "")
gbench_require(CLI11 CLIUtils/CLI11 6c7b07a878ad834957b98d0f9ce1dbe0cb204fc9 2.1) # 2.4.2
# src/base/fmt_library.cpp instantiates the templates of fmt 9. With fmt 10, gbench does not link.
gbench_require(fmt fmtlib/fmt a33701196adfad74917046096bf5a2aa0ab0bb50 9...<10) # 9.1.0
gbench_require(nlohmann_json nlohmann/json 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03 3.11) # 3.11.3
# Distributions ship fmt only as a shared library, which a cluster's nodes may lack. So only its
# headers are taken, and src/base/fmt_library.cpp compiles it once.
add_library(gbench_fmt_headers INTERFACE)
target_include_directories(gbench_fmt_headers SYSTEM INTERFACE
                           $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
if(GBENCH_TESTS)
  gbench_require(Catch2 catchorg/Catch2 b5373dadca40b7edc8570cf9470b9b1cb1934d40) # 3.5.4
endif()

# xxHash is used as a header alone, so the binary runs on nodes that lack the library.
find_path(XXHASH_INCLUDE_DIR xxhash.h)
if(NOT XXHASH_INCLUDE_DIR)
  gbench_require(xxHash Cyan4973/xxHash bbb27a5efb85b92a0486cf361a8635715a53f6ba) # 0.8.2
  FetchContent_GetProperties(xxHash SOURCE_DIR XXHASH_INCLUDE_DIR)
endif()
add_library(gbench_xxhash INTERFACE)
target_include_directories(gbench_xxhash SYSTEM INTERFACE "${XXHASH_INCLUDE_DIR}")

find_path(BOOST_MATH_INCLUDE_DIR boost/math/distributions/students_t.hpp)
add_library(gbench_boost_math INTERFACE)
if(BOOST_MATH_INCLUDE_DIR)
  target_include_directories(gbench_boost_math SYSTEM INTERFACE "${BOOST_MATH_INCLUDE_DIR}")
else()
  gbench_require(boost_math boostorg/math 44af29a78c85ee89ce37f7f43d532afd05c3d981) # 1.84.0
  target_link_libraries(gbench_boost_math INTERFACE boost_math)
endif()

add_library(gbench_hwloc INTERFACE)
find_path(HWLOC_INCLUDE_DIR hwloc.h)
find_library(HWLOC_LIBRARY hwloc)
if(NOT HWLOC_INCLUDE_DIR OR NOT HWLOC_LIBRARY)
  include(ExternalProject)
  set(GBENCH_HWLOC_URL https://download.open-mpi.org/release/hwloc/v2.9/hwloc-2.9.0.tar.bz2
      CACHE STRING "Where the pinned hwloc comes from; may be a local file")
  set(prefix "${PROJECT_BINARY_DIR}/_deps/hwloc")
  set(HWLOC_INCLUDE_DIR "${prefix}/include")
  set(HWLOC_LIBRARY "${prefix}/lib/libhwloc.a")
  ExternalProject_Add(pinned_hwloc
    URL "${GBENCH_HWLOC_URL}"
    URL_HASH SHA256=2070e963596a2421b9af8eca43bdec113ee1107aaf7ccb475d4d3767a8856887
    DOWNLOAD_EXTRACT_TIMESTAMP ON # keeps automake from running again
    PREFIX "${prefix}"
    CONFIGURE_COMMAND <SOURCE_DIR>/configure --prefix=${prefix} --libdir=${prefix}/lib --with-pic
                      --enable-static --disable-shared --disable-libxml2 --disable-libudev
                      --disable-cairo --disable-pci --disable-opencl --disable-cuda --disable-nvml
                      --disable-rsmi --disable-levelzero --disable-gl CC=${CMAKE_C_COMPILER}
    BUILD_COMMAND make -C hwloc install
    INSTALL_COMMAND make -C include install
    BUILD_BYPRODUCTS "${HWLOC_LIBRARY}"
    LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_OUTPUT_ON_FAILURE ON)
  add_dependencies(gbench_hwloc pinned_hwloc)
endif()
target_include_directories(gbench_hwloc SYSTEM INTERFACE "${HWLOC_INCLUDE_DIR}")
target_link_libraries(gbench_hwloc INTERFACE "${HWLOC_LIBRARY}")

find_package(Threads REQUIRED)

# Only the kernels link OpenMP, at run time. This finds out now whether they will be able to.
find_package(OpenMP REQUIRED COMPONENTS CXX)

if(GBENCH_CUDA)
  find_package(CUDAToolkit 12)
endif()

# Toolkits that were put together from parts often lack NVML's header, which suits any processor.
if(CUDAToolkit_FOUND)
  find_path(NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(NOT NVML_INCLUDE_DIR)
    FetchContent_Declare(nvml
      URL https://files.pythonhosted.org/packages/82/2a/5bdda446d0b5daa832a86b96e626d6ad4bb869fcda4483b2aa0cd970e651/nvidia_nvml_dev-13.0.87-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl
      URL_HASH SHA256=082871368275cf6620fc900f55d8eaf2563b263a38a00a5168e9650bce963ba1
      DOWNLOAD_NAME nvml.zip DOWNLOAD_EXTRACT_TIMESTAMP OFF)
    FetchContent_MakeAvailable(nvml)
    set(NVML_INCLUDE_DIR "${nvml_SOURCE_DIR}/nvidia/cu13/include")
  endif()
endif()

if(CUDAToolkit_FOUND)
  find_path(CUBLAS_INCLUDE_DIR cublasLt.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
            "${CUDAToolkit_BIN_DIR}/../../../math_libs/include" NO_DEFAULT_PATH)
  find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
            "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include" NO_DEFAULT_PATH)
endif()

# ROCm's own CMake package wants its compiler for the whole project; only the headers are needed.
if(GBENCH_HIP)
  set(rocm_roots ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm)
  find_path(HIP_INCLUDE_DIR hip/hiprtc.h HINTS ${rocm_roots} PATH_SUFFIXES include)
  find_library(HIP_LIBRARY amdhip64 HINTS ${rocm_roots} PATH_SUFFIXES lib lib64)
  if(HIP_INCLUDE_DIR AND HIP_LIBRARY)
    set(GBENCH_HIP_FOUND ON)
  endif()
endif()
