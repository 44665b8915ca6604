#include <bits/stdc++.h>
using namespace std;
int dx[] = {0, 0, 1, -1}, dy[] = {1, -1, 0, 0};
int main() {
    int n, m;
    cin >> n >> m;
    vector<string> g(n);
    for (auto &s : g) cin >> s;
    vector<vector<int>> d(n, vector<int>(m, -1));
    queue<pair<int, int>> q;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            if (g[i][j] == 'S') d[i][j] = 0, q.push({i, j});
    while (!q.empty()) {
        auto [x, y] = q.front();
        q.pop();
        if (g[x][y] == 'E') return cout << d[x][y] << endl, 0;
        for (int k = 0; k < 4; k++) {
            int a = x + dx[k], b = y + dy[k];
            if (a >= 0 && a < n && b >= 0 && b < m && g[a][b] != '#' && d[a][b] < 0) {
                d[a][b] = d[x][y] + 1;
                q.push({a, b});
            }
        }
    }
    cout << -1 << endl;
}
