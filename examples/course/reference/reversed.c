#include <stdlib.h>
#include <string.h>

char *reversed(const char *text) {
    size_t length = strlen(text);
    char *copy = calloc(length + 1, 1);
    for (size_t i = 0; copy && i < length; i++) copy[i] = text[length - 1 - i];
    return copy;
}
