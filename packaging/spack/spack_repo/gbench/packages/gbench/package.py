"""The Spack recipe. docs/install.md has the commands."""

import os

from spack.package import Executable, conflicts, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

CHECKOUT = os.path.normpath(os.path.join(os.path.dirname(__file__), *[os.pardir] * 6))


class Gbench(CMakePackage):  # type: ignore[misc]
    """Verified CPU and GPU benchmarks."""

    # Spack clones the checkout that this file is in. A copy of the recipe needs another address.
    git = f"file://{CHECKOUT}"

    license("MIT")

    version("main", branch="main")

    # Kernels are compiled on the node where they run, so there is no cuda_arch or amdgpu_target.
    variant("cuda", default=False, description="Build the CUDA back end")
    variant("rocm", default=False, description="Build the HIP back end")
    variant("plots", default=False, description="Install gnuplot, which draws the plots")

    requires("platform=linux")
    conflicts("%gcc@:11", msg="gbench needs GCC 12 or later")
    conflicts("%clang@:18", msg="gbench needs Clang 19 or later")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")

    # Only the headers of these are used. The upper limits are the releases that gbench pins.
    depends_on("boost@1.74:", type="build")
    depends_on("cli11@2.1:2.4", type="build")
    depends_on("fmt@9", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("xxhash@0.8.1:", type="build")

    depends_on("hwloc@2.9:")
    depends_on("cuda@12:", when="+cuda", type=("build", "link", "run"))
    depends_on("hip +rocm", when="+rocm", type=("build", "link", "run"))

    # The CPU kernels are compiled by the g++ on PATH, whichever compiler has built gbench.
    depends_on("gcc@12: languages=c,c++", type="run")
    depends_on("gnuplot", when="+plots", type="run")

    sanity_check_is_file = ["bin/gbench", "share/doc/gbench/copyright"]

    # The annotation is quoted because Spack also runs on Pythons before 3.9.
    def cmake_args(self) -> "list[str]":
        args = [
            self.define_from_variant("GBENCH_CUDA", "cuda"),
            self.define_from_variant("GBENCH_HIP", "rocm"),
            # A missing library must fail the build, not be downloaded.
            self.define("FETCHCONTENT_FULLY_DISCONNECTED", True),
        ]
        if self.spec.satisfies("+cuda"):
            args.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
            args.append(self.define("CMAKE_REQUIRE_FIND_PACKAGE_CUDAToolkit", True))
        if self.spec.satisfies("+rocm"):
            args.append(self.define("ROCM_PATH", self.spec["hip"].prefix))
        return args

    def test_stream(self) -> None:
        """Compile, run and verify the four STREAM kernels on the CPU."""
        gbench = Executable(self.prefix.bin.gbench)
        options = ["--array-size", "1000", "--ntimes", "2", "--no-batch"]
        rows = gbench("stream", "mc-calpin", *options, output=str)
        assert rows.count(",ok,") == 4, rows
