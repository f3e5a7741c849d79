/* The two functions that GCC calls even without a C library. Leave this out if you link one. */
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memset(void *to, int value, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        ((char *)to)[at] = (char)value;
    }
    return to;
}
