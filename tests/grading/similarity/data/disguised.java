import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Scanner;
/** Finds the way out. */
final class Labyrinth
{
  public static void main(String[] argv)
  {
    final Scanner keyboard=new Scanner(System.in);
    board=new char[keyboard.nextInt()][keyboard.nextInt()];
    for(int i=0;i<board.length;i++) { board[i]=keyboard.next().toCharArray(); }
    System.out.println(solve());
  }
  // Breadth first.
  private static int solve()
  {
    Deque<int[]> todo=new ArrayDeque<>();
    todo.add(find('S'));
    while(!todo.isEmpty())
    {
      int[] p=todo.poll();
      if(!ok(p[0],p[1])) { continue; }
      if(board[p[0]][p[1]]=='E') { return p[2]; }
      board[p[0]][p[1]]='#'; // seen
      for(int s=-1;s<=1;s+=2)
      {
        todo.add(new int[]{p[0]+s,p[1],p[2]+1});
        todo.add(new int[]{p[0],p[1]+s,p[2]+1});
      }
    }
    return -1;
  }
  private static boolean ok(int y,int x)
  {
    return y>=0 && x>=0
        && y<board.length && x<board[y].length
        && board[y][x]!='#';
  }
  private static int[] find(char wanted)
  {
    for(int y=0;y<board.length;y++)
    {
      int x=new String(board[y]).indexOf(wanted);
      if(x>=0) { return new int[]{y,x,0}; }
    }
    throw new IllegalStateException("no such cell");
  }
  private static char[][] board;
}
