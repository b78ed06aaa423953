// The build's own scripts, on mock tools.
#include <fmt/format.h>

#include <string>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

struct MockToolkit : Sandbox {
  /// What configuring says with CUDA 13.0, these GPUs, and a driver for CUDA up to `driver`.
  std::string configure(const std::string& gpus, const std::string& driver = "13.0",
                        const std::string& options = "-DWANTED=AUTO") const {
    write("nvcc", "#!/bin/sh\nprintf 'sm_%s\\n' 75 80 86 89 90 100 120 103\n");
    write("nvidia-smi", gpus.empty()
                            ? "#!/bin/sh\necho 'No devices were found'; exit 6\n"
                            : fmt::format("#!/bin/sh\nif [ $# = 0 ]; then\n"
                                          "echo '| Driver Version: 1.2  CUDA Version: {} |'\n"
                                          "else printf '%s\\n' {}; fi\n",
                                          driver, gpus));
    write("configure.cmake", R"(
      cmake_minimum_required(VERSION 3.25)
      macro(find_package)
        set(CUDAToolkit_FOUND ON)
        set(CUDAToolkit_VERSION 13.0.88)
        set(CUDAToolkit_NVCC_EXECUTABLE nvcc)
      endmacro()
      macro(enable_language)
      endmacro()
      include($ENV{BROOD_SOURCE_DIR}/cmake/cuda.cmake)
      brood_enable_cuda(${WANTED})
    )");
    return run("chmod +x nvcc nvidia-smi && CUDAARCHS= PATH=$PWD:$PATH cmake " + options +
               " -P configure.cmake 2>&1 | xargs -d '\\n' | tr -s ' '");
  }
};

TEST_CASE_METHOD(MockToolkit, "The build is for the GPUs that can run it", "[project]") {
  if (!can_run("cmake")) return;
  CHECK_THAT(configure(""), mentions("for 75-virtual;80-virtual;90-real\n"));
  CHECK_THAT(configure("9.0 8.6 9.0"), mentions("for 90-real;86-real\n"));
  CHECK_THAT(configure("14.0"), mentions("for 120-virtual\n"));
  CHECK_THAT(configure("6.1 7.5"), mentions("6.1 is too old"));
  CHECK_THAT(configure("6.1 7.5"), mentions("for 75-real\n"));
  CHECK_THAT(configure("7.0", "12.2", "-DWANTED=AUTO -DCMAKE_CUDA_ARCHITECTURES=90"),
             mentions("for 90\n"));
}

TEST_CASE_METHOD(MockToolkit, "With too old a GPU or driver the build is for the CPU, and says why",
                 "[project]") {
  if (!can_run("cmake")) return;
  const std::string options =
      GENERATE("-DWANTED=AUTO", "-DWANTED=AUTO -DCMAKE_CUDA_ARCHITECTURES=native");
  CHECK_THAT(configure("7.0", "13.0", options), mentions("7.0 is too old") && mentions("CPU only"));
  CHECK_THAT(configure("9.0", "12.4", options), mentions("up to 12.4") && mentions("CPU only"));
  CHECK_THAT(configure("9.0", "12.4", "-DWANTED=ON"),
             mentions("up to 12.4") && mentions("for 75-virtual"));
}

TEST_CASE_METHOD(Sandbox, "ctest counts each case by itself", "[project]") {
  if (!can_run("ctest")) return;
  write("cases", R"(#!/bin/sh
    case "$1 $3" in
      'list '*) printf '%s\n' '--one; [two], three' Skipped Fails ;;
      '--device \-\-one; \[two\]\, three') ;;
      '--device Skipped') exit 77 ;;
      *) exit 1 ;;
    esac
  )");
  write("CTestTestfile.cmake", R"(
    set(BROOD_TEST_PROGRAM ./cases)
    set(BROOD_LIST_OPTIONS list)
    include($ENV{BROOD_SOURCE_DIR}/tests/add_cases.cmake)
    brood_add_cases(area cpu [area])
  )");
  CHECK_THAT(run("chmod +x cases && ctest | tr -s ' .'"), mentions("three . Passed") &&
                                                              mentions("Skipped .***Skipped") &&
                                                              mentions("Fails .***Failed"));
}

}  // namespace
}  // namespace brood::test
