/* Maze, by me. */
#include <cstring>
#include <cstdio>
char G[105][105];
int D[105][105],Q[11025],H,W,back;
void push(int y,int x,int len);
int bfs(void);

int main(void)
{
	memset(D,-1,sizeof D);
	scanf("%d %d",&H,&W);   // the size
	for(int i=0;i<H;i++)
	{
		scanf("%s",G[i]);
		char* p=strchr(G[i],'S');
		if(p) { push(i,p-G[i],0); }
	}
	printf("%d\n",bfs());
	return 0;
}

// Breadth first.
int bfs(void)
{
	for(int front=0;front<back;front++)
	{
		int y=Q[front]/W,
		    x=Q[front]%W;
		if(G[y][x]=='E') { return D[y][x]; }
		push(y+1,x,D[y][x]+1); push(y-1,x,D[y][x]+1);
		push(y,x+1,D[y][x]+1); push(y,x-1,D[y][x]+1);
	}
	return -1;
}

void push(int y,int x,int len)
{
	if(y<0||y>=H||x<0||x>=W) { return; }
	if(G[y][x]=='#'||D[y][x]>=0) { return; }
	D[y][x]=len;
	Q[back++]=y*W+x;
}
