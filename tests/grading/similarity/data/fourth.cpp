#include <deque>
#include <iostream>
#include <string>
struct Step { int row, col, count; };
std::string maze[100];
int rows, cols;
bool open(int r, int c) { return r >= 0 && r < rows && c >= 0 && c < cols && maze[r][c] != '#'; }
int main() {
    std::cin >> rows >> cols;
    std::deque<Step> todo;
    for (int r = 0; r < rows; ++r) {
        std::cin >> maze[r];
        if (maze[r].find('S') != std::string::npos) todo.push_back({r, (int)maze[r].find('S'), 0});
    }
    int answer = -1;
    while (!todo.empty() && answer == -1) {
        Step s = todo.front();
        todo.pop_front();
        if (!open(s.row, s.col)) continue;
        if (maze[s.row][s.col] == 'E') answer = s.count;
        maze[s.row][s.col] = '#';
        todo.push_back({s.row - 1, s.col, s.count + 1});
        todo.push_back({s.row + 1, s.col, s.count + 1});
        todo.push_back({s.row, s.col - 1, s.count + 1});
        todo.push_back({s.row, s.col + 1, s.count + 1});
    }
    std::cout << answer << "\n";
    return 0;
}
