{ The traditional form: Pascal, reading word.in and writing word.out. }
program counting;
var
  source, target: text;
  board: array[1..9, 1..9] of integer;
  used: array[1..9] of boolean;
  ways: array[0..9] of longint;
  m, n, i, j, most: integer;

procedure search(row, pieces: integer);
var
  column: integer;
begin
  if row > m then
    inc(ways[pieces])
  else
  begin
    search(row + 1, pieces);
    for column := 1 to n do
      if (board[row, column] = 1) and not used[column] then
      begin
        used[column] := true;
        search(row + 1, pieces + 1);
        used[column] := false;
      end;
  end;
end;

begin
  assign(source, 'word.in');
  reset(source);
  assign(target, 'word.out');
  rewrite(target);
  while not seekeof(source) do
  begin
    read(source, m, n);
    if m = 0 then break;
    for i := 1 to m do
      for j := 1 to n do
        read(source, board[i, j]);
    for i := 0 to 9 do ways[i] := 0;
    search(1, 0);
    most := 9;
    while ways[most] = 0 do dec(most);
    writeln(target, 'the maxnumber=', most);
    for i := 1 to most do writeln(target, i, ':', ways[i]);
  end;
  close(source);
  close(target);
end.
