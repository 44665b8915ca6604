#include <stdlib.h>
#include <string.h>

char *reversed(const char *text) {
    char *spare = strdup(text), *result = strdup(text);
    for (size_t left = strlen(text), at = 0; left > 0; at++) result[at] = spare[--left];
    return result;
}
