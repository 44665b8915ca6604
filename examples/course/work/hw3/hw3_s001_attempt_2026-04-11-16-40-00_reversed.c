#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *reversed(const char *s) {
    int n = strlen(s);
    char *r = malloc(n + 1);
    for (int i = 0; i < n; i++) r[n - 1 - i] = s[i];
    r[n] = 0;
    return r;
}

int main(void) {
    puts(reversed("test"));
    return 0;
}
