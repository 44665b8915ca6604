// A breadth-first search on a grid. Scanning the grid at the end gives the order.
#include <iostream>
#include <queue>
#include <utility>
#include <vector>

int main() {
    const int up[] = {0, 0, 1, 1, 1}, right[] = {-1, 1, 0, -1, 1};  // the first three are also steps
    int rows, columns, row, column;
    for (bool first = true; std::cin >> rows >> columns; first = false) {
        std::vector<std::vector<int>> taken(rows + 1, std::vector<int>(columns + 1)), count = taken;
        auto is_free = [&](int r, int c) { return r <= rows && c >= 1 && c <= columns && !taken[r][c]; };
        for (int i = 0; i < 4 * columns; i++) {
            std::cin >> row >> column;
            taken[row][column] = 1;
        }
        std::cin >> row >> column;
        for (int d = 0; d < 3; d++)
            if (is_free(row + up[d], column + right[d])) count[row + up[d]][column + right[d]] = 1;
        std::queue<std::pair<int, int>> queue;
        for (queue.push({row, column}); !queue.empty(); queue.pop()) {
            row = queue.front().first;
            column = queue.front().second;
            for (int d = 0; d < 5; d++) {
                int r = row + 2 * up[d], c = column + 2 * right[d];
                if (is_free(r, c) && taken[row + up[d]][column + right[d]] && !count[r][c]) {
                    count[r][c] = count[row][column] + 1;
                    queue.push({r, c});
                }
            }
        }
        if (!first) std::cout << '\n';
        for (int r = rows; r >= 1; r--)
            for (int c = 1; c <= columns; c++)
                if (count[r][c]) std::cout << r << ' ' << c << ' ' << count[r][c] << '\n';
    }
}
