import java.io.*;
import java.util.*;

class Walk {
    public static void main(String[] args) throws IOException {
        BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
        int width = Integer.parseInt(reader.readLine().split(" ")[1]) + 1;
        StringBuilder cells = new StringBuilder("#".repeat(width));
        reader.lines().forEach(line -> cells.append(line).append('#'));
        cells.append("#".repeat(width));
        int goal = cells.indexOf("E"), steps = 0;
        Set<Integer> edge = Set.of(cells.indexOf("S"));
        while (!edge.isEmpty() && !edge.contains(goal)) {
            Set<Integer> next = new HashSet<>();
            for (int cell : edge) {
                cells.setCharAt(cell, '#');
                next.addAll(List.of(cell - 1, cell + 1, cell - width, cell + width));
            }
            next.removeIf(cell -> cells.charAt(cell) == '#');
            edge = next;
            steps++;
        }
        System.out.println(edge.isEmpty() ? -1 : steps);
    }
}
