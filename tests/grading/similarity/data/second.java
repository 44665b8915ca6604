import java.util.*;

class Main {
    public static void main(String[] args) {
        Scanner sc = new Scanner(System.in);
        int n = sc.nextInt(), m = sc.nextInt();
        String[] g = new String[n];
        int[][] dist = new int[n][m];
        int[] dx = {0, 0, 1, -1}, dy = {1, -1, 0, 0};
        Queue<int[]> q = new LinkedList<>();
        for (int i = 0; i < n; i++) {
            g[i] = sc.next();
            Arrays.fill(dist[i], -1);
            for (int j = 0; j < m; j++)
                if (g[i].charAt(j) == 'S') { dist[i][j] = 0; q.add(new int[] {i, j}); }
        }
        int answer = -1;
        while (!q.isEmpty()) {
            int[] cur = q.poll();
            if (g[cur[0]].charAt(cur[1]) == 'E') answer = dist[cur[0]][cur[1]];
            for (int k = 0; k < 4; k++) {
                int x = cur[0] + dx[k], y = cur[1] + dy[k];
                if (x < 0 || y < 0 || x >= n || y >= m || g[x].charAt(y) == '#' || dist[x][y] != -1) continue;
                dist[x][y] = dist[cur[0]][cur[1]] + 1;
                q.add(new int[] {x, y});
            }
        }
        System.out.println(answer);
    }
}
