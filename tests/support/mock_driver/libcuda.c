/* Hands every call to calls.py. */

typedef int (*call)(long, long, long);

void *(*find_call)(const char *name);

int cuGetProcAddress_v2(const char *name, void **function, int version, long flags, int *found) {
    *function = find_call(name);
    if (found)
        *found = 0;
    return 0;
}

#define EXPORT(name) \
    int name(long a, long b, long c) { return ((call)find_call(#name))(a, b, c); }

EXPORT(cuInit)
EXPORT(cuDriverGetVersion)
EXPORT(cuDeviceGetCount)
EXPORT(cuDeviceGet)
EXPORT(cuDeviceGetName)
EXPORT(cuGetErrorString)
