// Stands in for libcuda.so.1, so that the CUDA source starts. It has only what a flush needs.
#include <cuda.h>

CUresult cuCtxSetCurrent(CUcontext /*ctx*/) { return CUDA_SUCCESS; }

CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
