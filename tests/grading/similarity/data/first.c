#include <stdio.h>
#include <string.h>

static char maze[105][105];
static int dist[105][105], queue[11025], rows, cols, tail;

static void visit(int r, int c, int d) {
    if (r < 0 || r >= rows || c < 0 || c >= cols) return;
    if (maze[r][c] == '#' || dist[r][c] >= 0) return;
    dist[r][c] = d;
    queue[tail++] = r * cols + c;
}

static int search(void) {
    for (int head = 0; head < tail; head++) {
        int r = queue[head] / cols, c = queue[head] % cols;
        if (maze[r][c] == 'E') return dist[r][c];
        visit(r + 1, c, dist[r][c] + 1);
        visit(r - 1, c, dist[r][c] + 1);
        visit(r, c + 1, dist[r][c] + 1);
        visit(r, c - 1, dist[r][c] + 1);
    }
    return -1;
}

int main(void) {
    memset(dist, -1, sizeof dist);
    scanf("%d %d", &rows, &cols);
    for (int r = 0; r < rows; r++) {
        scanf("%s", maze[r]);
        char *start = strchr(maze[r], 'S');
        if (start) visit(r, start - maze[r], 0);
    }
    printf("%d\n", search());
    return 0;
}
