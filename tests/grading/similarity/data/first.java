import java.util.*;

class Maze {
    static char[][] maze;

    static int[] locate(char symbol) {
        for (int r = 0; r < maze.length; r++) {
            int c = new String(maze[r]).indexOf(symbol);
            if (c >= 0) return new int[] {r, c, 0};
        }
        throw new IllegalStateException("no such cell");
    }

    static boolean free(int r, int c) {
        return r >= 0 && c >= 0 && r < maze.length && c < maze[r].length && maze[r][c] != '#';
    }

    static int search() {
        Deque<int[]> queue = new ArrayDeque<>();
        queue.add(locate('S'));
        while (!queue.isEmpty()) {
            int[] at = queue.poll();
            if (!free(at[0], at[1])) continue;
            if (maze[at[0]][at[1]] == 'E') return at[2];
            maze[at[0]][at[1]] = '#';
            for (int d = -1; d <= 1; d += 2) {
                queue.add(new int[] {at[0] + d, at[1], at[2] + 1});
                queue.add(new int[] {at[0], at[1] + d, at[2] + 1});
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        maze = new char[in.nextInt()][in.nextInt()];
        for (int r = 0; r < maze.length; r++) maze[r] = in.next().toCharArray();
        System.out.println(search());
    }
}
