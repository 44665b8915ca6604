"""What any student may write without having seen another's program."""

# Words of everyday comments and names. Those of other languages are learnt from the statement and from the class.
_WORDS = """
all and are but each else for from into its not out that the them then this with
add answer array calculate call check code compute convert count counter create data declare define display done end
enter find first function get given initialise initialize input int integer integers iterate last line lines list loop
main make max maximum method min minimum new next num number numbers one output print program read reading result
results return second set solution solve start store string sum take temp test text total two use user value values
variable variables while write
ans argc args argv arr aux cin cout endl index len length printf res scan scanf scanner self size std tmp val
"""
WORDS = frozenset(_WORDS.split())

# The comments that editors put into a new file.
EDITOR_COMMENTS = """
To change this license header, choose License Headers in Project Properties.
To change this template file, choose Tools | Templates and open the template in the editor.
Click nbfs://nbhost/SystemFileSystem/Templates/Licenses/license-default.txt to change this license
Click nbfs://nbhost/SystemFileSystem/Templates/Classes/Main.java to edit this template
@author
@param args the command line arguments
TODO code application logic here
TODO Auto-generated method stub
This file contains the 'main' function. Program execution begins and ends there.
run this program using the console pauser or add your own getch, system("pause") or input loop
Write your code in this editor and press "Run" button to compile and execute it.
Press the green button in the gutter to run the script.
#!/usr/bin/env python3
-*- coding: utf-8 -*-
Created on
Created by
"""

_C = b"""
int main(void) {
    return 0;
}
int main(int argc, char *argv[]) {}
"""
_CPP = b"""
using namespace std;
int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    ios_base::sync_with_stdio(false);
    cin.tie(NULL);
    return 0;
}
"""
_JAVA = b"""class A { public static void main(String[] a) { Scanner s = new Scanner(System.in);
    BufferedReader r = new BufferedReader(new InputStreamReader(System.in)); System.out.println(a); } }"""
_PYTHON = b"""
def main():
    a, b = map(int, input().split())
    n = int(input())
if __name__ == "__main__":
    main()
"""
# By lexer. Without this, two programs that add two numbers would be long enough to look like copies.
BOILERPLATE = {"c": _C, "cpp": _C + _CPP, "java": _JAVA, "python": _PYTHON}
