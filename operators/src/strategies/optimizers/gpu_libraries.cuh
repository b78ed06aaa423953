// cuBLAS and cuSOLVER take most of a gigabyte, so they are loaded only by a run that uses them.
#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <dlfcn.h>

#include <string>

#include <brood/detail/cuda.cuh>

namespace brood::detail {

/// Handles of both, on a context's stream, and the functions that CMA-ES calls.
class GpuLibraries {
 public:
  explicit GpuLibraries(Context& context) : context_(&context) {
    cudaStream_t stream = stream_of(context);
    check(find<decltype(cublasCreate_v2)>(blas_, "cublasCreate_v2")(&blas_handle_));
    check(find<decltype(cusolverDnCreate)>(solver_, "cusolverDnCreate")(&solver_handle_));
    blas(find<decltype(cublasSetStream_v2)>(blas_, "cublasSetStream_v2"), stream);
    solver(find<decltype(cusolverDnSetStream)>(solver_, "cusolverDnSetStream"), stream);
  }
  GpuLibraries(const GpuLibraries&) = delete;
  GpuLibraries& operator=(const GpuLibraries&) = delete;
  ~GpuLibraries() {
    destroy_solver_(solver_handle_);
    destroy_blas_(blas_handle_);
  }

  template <class Function, class... Arguments>
  void blas(Function* function, Arguments... arguments) const {
    stream_of(*context_);
    check(function(blas_handle_, arguments...));
  }
  template <class Function, class... Arguments>
  void solver(Function* function, Arguments... arguments) const {
    stream_of(*context_);
    check(function(solver_handle_, arguments...));
  }

 private:
  static void check(int status) {
    if (status != 0) throw Error("cuBLAS or cuSOLVER failed with status " + std::to_string(status));
  }

  static void* open(const std::string& name, int version) {
    const std::string file = name + ".so." + std::to_string(version);
    void* library = dlopen(file.c_str(), RTLD_NOW);
    // The Toolkit does not always put its folder on the loader's path.
    if (library == nullptr) library = dlopen((BROOD_CUDA_LIBRARIES "/" + file).c_str(), RTLD_NOW);
    if (library == nullptr)
      throw Error("a CMA-ES of this size needs " + file +
                  " from the CUDA Toolkit, or --device cpu");
    return library;
  }

  template <class Function>
  static Function* find(void* library, const char* name) {
    void* function = dlsym(library, name);
    if (function == nullptr) throw Error(std::string("the CUDA Toolkit lacks ") + name);
    return reinterpret_cast<Function*>(function);
  }

  Context* context_;
  void* blas_ = open("libcublas", CUBLAS_VER_MAJOR);
  void* solver_ = open("libcusolver", CUSOLVER_VER_MAJOR);
  cublasHandle_t blas_handle_ = nullptr;
  cusolverDnHandle_t solver_handle_ = nullptr;
  decltype(cublasDestroy_v2)* destroy_blas_ =
      find<decltype(cublasDestroy_v2)>(blas_, "cublasDestroy_v2");
  decltype(cusolverDnDestroy)* destroy_solver_ =
      find<decltype(cusolverDnDestroy)>(solver_, "cusolverDnDestroy");

 public:
  decltype(cublasDgemm_v2)* dgemm = find<decltype(cublasDgemm_v2)>(blas_, "cublasDgemm_v2");
  decltype(cublasSgemmEx)* sgemm = find<decltype(cublasSgemmEx)>(blas_, "cublasSgemmEx");
  decltype(cublasDgemv_v2)* dgemv = find<decltype(cublasDgemv_v2)>(blas_, "cublasDgemv_v2");
  decltype(cublasDtrsv_v2)* dtrsv = find<decltype(cublasDtrsv_v2)>(blas_, "cublasDtrsv_v2");
  decltype(cusolverDnSpotrf)* potrf = find<decltype(cusolverDnSpotrf)>(solver_, "cusolverDnSpotrf");
  decltype(cusolverDnSpotrf_bufferSize)* potrf_size =
      find<decltype(cusolverDnSpotrf_bufferSize)>(solver_, "cusolverDnSpotrf_bufferSize");
};

}  // namespace brood::detail
