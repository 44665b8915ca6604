/* Backtracking with one bit for each cell. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char KINDS[] = "HKR";
static unsigned long targets[3][25];
static char board[26];

static void search(int first, int left, unsigned long occupied, unsigned long attacked) {
    int cell, kind;
    if (left == 0) {
        puts(board);
        return;
    }
    for (cell = first; cell < 25; cell++) {
        if ((occupied | attacked) >> cell & 1) continue;
        for (kind = 0; kind < 3; kind++) {
            if (targets[kind][cell] & occupied) continue;
            board[cell] = KINDS[kind];
            search(cell + 1, left - 1, occupied | 1UL << cell, attacked | targets[kind][cell]);
        }
        board[cell] = '.';
    }
}

int main(void) {
    unsigned long occupied = 0, attacked = 0;
    int n, cell, other;
    if (scanf("%d %25s", &n, board) != 2) return 1;
    for (cell = 0; cell < 25; cell++) {
        for (other = 0; other < 25; other++) {
            int dx = abs(cell / 5 - other / 5), dy = abs(cell % 5 - other % 5);
            if (other == cell) continue;
            if (dx == 0 || dy == 0) targets[0][cell] |= 1UL << other;
            if (dx == dy) targets[1][cell] |= 1UL << other;
            if (dx == 0 || dy == 0 || dx * dy == 1) targets[2][cell] |= 1UL << other;
        }
        if (board[cell] != '.') {
            occupied |= 1UL << cell;
            attacked |= targets[strchr(KINDS, board[cell]) - KINDS][cell];
        }
    }
    if (!(occupied & attacked)) search(0, n, occupied, attacked);
    return 0;
}
