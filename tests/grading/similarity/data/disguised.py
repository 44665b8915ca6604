"""My own maze solver."""
from collections import deque
import sys

def run():
  '''Entry point.'''
  h,w,board=load()
  print( bfs( board,h,w ) )   # the answer

def bfs(board,h,w):
  # breadth first, from the source
  src,target=find(board,'S'),find(board,'E')
  steps={src:0}
  todo=deque([src])
  while todo:
    y,x=todo.popleft()
    if (y,x)==target: return steps[target]

    for y2,x2 in ((y+1,x),
                  (y-1,x),
                  (y,x+1),
                  (y,x-1),):
      if 0<=y2<h and 0<=x2<w \
         and board[y2][x2]!='#' and (y2,x2) not in steps:
        steps[y2,x2]=steps[y,x]+1
        todo.append((y2,x2))
  return -1  # unreachable

def load():
  h,w=map(int,sys.stdin.readline().split())
  return h,w,[sys.stdin.readline().rstrip('\n') for k in range(h)]

def find(board,chr):
  for y,line in enumerate(board):
    if chr in line: return y,line.index(chr)
  raise ValueError('no such cell')

run()
