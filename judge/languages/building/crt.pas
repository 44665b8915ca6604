{ Stands in for the crt unit, which writes carriage returns and escape codes even into redirected output.
  Nothing here writes, waits or takes any of the test's input. }
unit crt;
{$mode fpc}{$warnings off}{$notes off}{$hints off}

interface

const
  Black = 0; Blue = 1; Green = 2; Cyan = 3; Red = 4; Magenta = 5; Brown = 6; LightGray = 7;
  DarkGray = 8; LightBlue = 9; LightGreen = 10; LightCyan = 11; LightRed = 12; LightMagenta = 13;
  Yellow = 14; White = 15; Blink = 128;
  BW40 = 0; CO40 = 1; BW80 = 2; CO80 = 3; Mono = 7; Font8x8 = 256; C40 = CO40; C80 = CO80;
  ScreenWidth: longint = 80;
  ScreenHeight: longint = 25;

type
  TCrtCoord = 1..255;

var
  CheckBreak, CheckEOF, CheckSnow, DirectVideo: boolean;
  LastMode: word = CO80;
  TextAttr: byte = LightGray;
  WindMin: word = 0;
  WindMax: word = $184f;
  WindMinX: dword = 1;
  WindMinY: dword = 1;
  WindMaxX: dword = 80;
  WindMaxY: dword = 25;

procedure AssignCrt(var f: text);
function KeyPressed: boolean;
function ReadKey: char;
function WhereX: TCrtCoord;
function WhereY: TCrtCoord;
procedure ClrEol;
procedure ClrScr;
procedure CursorBig;
procedure CursorOff;
procedure CursorOn;
procedure Delay(ms: longint);
procedure DelLine;
procedure GotoXY(x, y: longint);
procedure HighVideo;
procedure InsLine;
procedure LowVideo;
procedure NormVideo;
procedure NoSound;
procedure Sound(hz: longint);
procedure TextBackground(color: longint);
procedure TextColor(color: longint);
procedure TextMode(mode: longint);
procedure Window(x1, y1, x2, y2: longint);

implementation

var
  pressed: boolean = false;

{ Yes and no in turn, so that both `repeat until KeyPressed` and `while KeyPressed do ReadKey` end. }
function KeyPressed: boolean;
begin
  pressed := not pressed;
  KeyPressed := pressed
end;

procedure AssignCrt(var f: text); begin Assign(f, '') end;
function ReadKey: char; begin ReadKey := #13 end;
function WhereX: TCrtCoord; begin WhereX := 1 end;
function WhereY: TCrtCoord; begin WhereY := 1 end;
procedure ClrEol; begin end;
procedure ClrScr; begin end;
procedure CursorBig; begin end;
procedure CursorOff; begin end;
procedure CursorOn; begin end;
procedure Delay(ms: longint); begin end;
procedure DelLine; begin end;
procedure GotoXY(x, y: longint); begin end;
procedure HighVideo; begin end;
procedure InsLine; begin end;
procedure LowVideo; begin end;
procedure NormVideo; begin end;
procedure NoSound; begin end;
procedure Sound(hz: longint); begin end;
procedure TextBackground(color: longint); begin end;
procedure TextColor(color: longint); begin end;
procedure TextMode(mode: longint); begin end;
procedure Window(x1, y1, x2, y2: longint); begin end;

end.
