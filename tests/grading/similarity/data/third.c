#include <stdio.h>
#define FAR 1000000
int best[102][102];
char map[102][102];
int least(int a, int b) { return a < b ? a : b; }
int main() {
    int h, w, i, j, changed = 1, answer = FAR;
    scanf("%d%d", &h, &w);
    for (i = 0; i <= h + 1; i++)
        for (j = 0; j <= w + 1; j++) best[i][j] = FAR;
    for (i = 1; i <= h; i++) scanf("%s", map[i] + 1);
    while (changed) {
        changed = 0;
        for (i = 1; i <= h; i++)
            for (j = 1; j <= w; j++) {
                int near = least(least(best[i - 1][j], best[i + 1][j]), least(best[i][j - 1], best[i][j + 1]));
                int now = map[i][j] == 'S' ? 0 : near + 1;
                if (map[i][j] != '#' && now < best[i][j]) best[i][j] = now, changed = 1;
                if (map[i][j] == 'E') answer = best[i][j];
            }
    }
    printf("%d\n", answer < FAR ? answer : -1);
    return 0;
}
