"""Every runtime gets the memory and the stack that the limit promises, and running out is told from a crash."""

import pytest

from judge.model.units import MIB
from tests.support.languages import case

# Each reads a mode and a size. 0: hold that many MiB. 1: recurse that deep. 2: make that many MiB of garbage while
# holding a little. 3: ask for far more than any machine has. 4: crash for another reason.
PYTHON = """
import sys
mode, n = map(int, input().split())
sys.setrecursionlimit(10**7)
def down(k): return k and down(k - 1) + 1
if mode == 0: held = [b"x" * (1 << 20) + bytes([i % 9]) for i in range(n)]
if mode == 1: assert down(n) == n
if mode == 2:
    ring = [b""] * 30
    for i in range(n): ring[i % 30] = b"x" * (1 << 20) + bytes([i % 9])
if mode == 3: held = bytearray(1 << 50)
if mode == 4: raise ValueError("MemoryError")
print("done")
"""
C = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
char *volatile held;
int down(int k) { volatile char pad[64]; pad[0] = 1; return k ? down(k - 1) * pad[0] + 1 : 0; }
int main(void) {
    int mode, n;
    scanf("%d %d", &mode, &n);
    if (mode == 0) { held = (char *) malloc((size_t) n << 20); memset(held, 1, (size_t) n << 20); }
    if (mode == 1 && down(n) != n) return 1;
#ifdef __cplusplus
    if (mode == 3) held = new char[(size_t) n << 46];
#endif
    if (mode == 4) abort();
    puts("done");
}
"""
JAVA = """
public class Main {
    static int down(int k) { return k == 0 ? 0 : down(k - 1) + 1; }
    static Object held;
    public static void main(String[] args) throws Exception {
        var in = new java.util.Scanner(System.in);
        int mode = in.nextInt(), n = in.nextInt();
        if (mode == 0) held = new byte[n << 20];
        if (mode == 1 && down(n) != n) return;
        if (mode == 2) {
            byte[][] ring = new byte[30 * 1024][];
            for (int i = 0; i < n * 1024; i++) ring[i % ring.length] = new byte[1024];
        }
        if (mode == 3) { Thread t = new Thread(() -> held = new long[1 << 30]); t.start(); t.join(); }
        if (mode == 4) throw new IllegalStateException();
        System.out.println("done");
    }
}
"""
PASCAL = """
var mode, n: longint; held: pointer;
function down(k: longint): longint;
var pad: array[0..15] of longint;
begin pad[0] := 1; if k = 0 then down := 0 else down := down(k - 1) + pad[0] end;
begin
  read(mode, n);
  if mode = 0 then begin getmem(held, n shl 20); fillchar(held^, n shl 20, 1) end;
  if (mode = 1) and (down(n) <> n) then halt(1);
  if mode = 3 then getmem(held, qword(n) shl 50);
  if mode = 4 then writeln(n div (mode - 4));
  writeln('done')
end.
"""
JAVASCRIPT = """
const [mode, n] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);
const down = k => k && down(k - 1) + 1;
const held = [];
if (mode == 0) for (let i = 0; i < n * 16; i++) held.push(new Array(7900).fill(0.5));
if (mode == 1 && down(n) != n) process.exit(1);
if (mode == 2) for (let i = 0; i < n * 16; i++) held[i % 480] = new Array(7900).fill(0.5);
if (mode == 3) new ArrayBuffer(2 ** 50);
if (mode == 4) null.x;
console.log('done');
"""
RUST = """
fn down(k: usize, above: &[usize; 8]) -> usize {
    let pad = [k; 8];
    if k == 0 { 0 } else { down(k - 1, &pad) + 1 + unsafe { std::ptr::read_volatile(&above[0]) } / usize::MAX }
}
fn main() {
    let mut s = String::new();
    std::io::stdin().read_line(&mut s).unwrap();
    let v: Vec<usize> = s.split_whitespace().map(|w| w.parse().unwrap()).collect();
    let (mode, n) = (v[0], v[1]);
    if mode == 0 || mode == 3 { let held = vec![1u8; n << (20 + 10 * mode)]; eprintln!("{:p}", held.as_ptr()); }
    if mode == 1 { assert_eq!(down(n, &[0; 8]), n); }
    assert!(mode != 4);
    println!("done");
}
"""
PROGRAMS = {"python": PYTHON, "pypy": PYTHON, "c": C, "cpp": C, "java": JAVA, "pascal": PASCAL}
PROGRAMS |= {"javascript": JAVASCRIPT, "rust": RUST}


# One test for each language, so that each program is built by one process alone.
@pytest.mark.parametrize("language", [case(language) for language in PROGRAMS])
def test_memory_and_stack(rig, language):
    executable = rig.build(language, PROGRAMS[language])

    def ending(mode, size, limit):
        outcome = rig.start(executable, f"{mode} {size}\n".encode(), limit * MIB)
        if executable.ran_out_of_memory(outcome):
            return "out of memory"
        return outcome.stdout.decode().strip() if outcome.ok else "crash"

    assert ending(0, 300, limit=128) == "out of memory"
    assert ending(0, 160, limit=256) == "done"
    assert ending(1, 200_000 if language == "pypy" else 1_000_000, limit=256) == "done"
    assert ending(2, 600, limit=160 if language == "pypy" else 128) == "done"
    assert ending(4, 1, limit=128) == "crash"
    if language != "c":  # malloc returns NULL, and what follows is up to the program
        assert ending(3, 4, limit=128) == "out of memory"
    if language != "pypy":
        assert ending(5, 0, limit=64) == "done"
