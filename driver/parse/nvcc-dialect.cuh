// Makes Clang see a CUDA file as nvcc's host pass does, through the toolkit's
// own declarations. Clang's CUDA wrapper offers fewer, and takes longer.

#pragma once
#pragma clang system_header

#define __NV_NO_HOST_COMPILER_CHECK 1
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_config.h>
#include <crt/host_defines.h>
// A keyword to Clang. CUDA 12's macro breaks the attribute of that name.
#undef __noinline__

#include <cmath>
#include <cstdlib>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The toolkit declares libc's functions again as `__host__ __device__`, which
// to Clang are overloads that clash. So all of its own are host functions here.
#pragma push_macro("__location__")
#undef __location__
#define __location__(space)

// It also declares <cmath> again, without `constexpr`.
namespace __nvcc_std {
using namespace std;
}
#define std __nvcc_std
#include <crt/math_functions.h>
#undef std

#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <cuda_runtime.h>
#pragma pop_macro("__location__")

#include "removed-apis.cuh"

// Clang would overload on these, and nvcc does not; see ExecutionSpaces.h.
#ifndef __XFER_AS_CLANG__
#undef __host__
#undef __device__
#define __host__ __attribute__((annotate("host")))
#define __device__ __attribute__((annotate("device")))
#endif

// Clang knows `managed` in HIP alone.
#undef __managed__
#define __managed__ __attribute__((device))

// Built into nvcc.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
