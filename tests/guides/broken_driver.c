/* A libcuda that computes nothing, for the states that no working GPU can be put in.
 *
 * INIT, CUDA, DEVICES, MODE, OPEN and ALLOCATE set what it answers. With BARE it has only cuInit. */

#include <stdlib.h>
#include <string.h>

#ifndef INIT
#define INIT 0
#endif
#ifndef CUDA
#define CUDA 12040
#endif
#ifndef DEVICES
#define DEVICES 1
#endif
#ifndef MODE
#define MODE 0
#endif
#ifndef OPEN
#define OPEN 0
#endif
#ifndef ALLOCATE
#define ALLOCATE 0
#endif

enum { COMPUTE_MODE = 20, CAPABILITY_MAJOR = 75 };

int cuInit(void) { return INIT; }

#ifndef BARE
int cuDriverGetVersion(int *version) { *version = CUDA; return 0; }
int cuDeviceGetCount(int *count) { *count = DEVICES; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name) { strcpy(name, "Broken"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = 1 << 30; return 0; }
int cuDevicePrimaryCtxRetain(void) { return OPEN; }
int cuMemAlloc_v2(size_t *address) { *address = 0; return ALLOCATE; }

int cuDeviceGetAttribute(int *value, int attribute)
{
    *value = attribute == COMPUTE_MODE ? MODE : attribute == CAPABILITY_MAJOR ? 8 : 0;
    return 0;
}

#define GIVES_NULL(name) int name(void **handle) { *handle = NULL; return 0; }
GIVES_NULL(cuModuleLoadData)
GIVES_NULL(cuModuleGetFunction)

#define DOES_NOTHING(name) int name(void) { return 0; }
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuCtxSynchronize)
DOES_NOTHING(cuMemGetInfo_v2)
DOES_NOTHING(cuMemFree_v2)
DOES_NOTHING(cuMemHostAlloc)
DOES_NOTHING(cuMemFreeHost)
DOES_NOTHING(cuMemcpyHtoD_v2)
DOES_NOTHING(cuMemcpyDtoH_v2)
DOES_NOTHING(cuMemcpyDtoD_v2)
DOES_NOTHING(cuLaunchKernel)
#endif
