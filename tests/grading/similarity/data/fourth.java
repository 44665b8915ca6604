import java.util.Scanner;

class Solver {
    static int rows, cols, best = Integer.MAX_VALUE;
    static char[][] grid;
    static int[][] seen;

    static void walk(int r, int c, int steps) {
        if (r < 0 || r >= rows || c < 0 || c >= cols || grid[r][c] == '#') return;
        if (seen[r][c] != 0 && seen[r][c] <= steps + 1) return;
        seen[r][c] = steps + 1;
        if (grid[r][c] == 'E') best = Math.min(best, steps);
        walk(r + 1, c, steps + 1);
        walk(r - 1, c, steps + 1);
        walk(r, c + 1, steps + 1);
        walk(r, c - 1, steps + 1);
    }

    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        rows = input.nextInt();
        cols = input.nextInt();
        grid = new char[rows][];
        seen = new int[rows][cols];
        for (int i = 0; i < rows; i++) grid[i] = input.next().toCharArray();
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < cols; j++)
                if (grid[i][j] == 'S') walk(i, j, 0);
        System.out.println(best == Integer.MAX_VALUE ? -1 : best);
    }
}
