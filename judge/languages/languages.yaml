# The built-in languages. docs/reference/languages.md explains the keys. A set's own languages.yaml changes or adds languages.
# A problem's {flags} come after the defaults, so that they win.
# A self-test must build under the strictest flags, since it tells a teacher's mistake from a student's.

python:
  title: Python
  suffixes: [.py, .py3, .pyw]
  lexer: python
  family: python
  install: install Python 3, or remove `tool` from languages.yaml to use the judge's own
  build: "{tool} {flags} {scripts}/check_syntax.py"
  run: "{tool} {flags} {dir}/{main}"
  env: &python_env
    PYTHONHASHSEED: "0"
    PYTHONUTF8: "1"
    PYTHONDONTWRITEBYTECODE: "1"
    OMP_NUM_THREADS: "1"
    OPENBLAS_NUM_THREADS: "1"
  out_of_memory: &python_memory '^[\w.]*MemoryError\b.*\s*\Z'
  thread_failure: &python_thread '^Exception (ignored )?in thread '
  self_test: &python_test |
    print(input())

pypy:
  title: PyPy
  suffixes: [.py, .py3, .pyw]
  lexer: python
  family: python
  tool: [pypy3]
  install: "Debian and Ubuntu: apt install pypy3; macOS: brew install pypy3"
  build: "{tool} {flags} {scripts}/check_syntax.py"
  run: "{tool} {flags} {dir}/{main}"
  env:
    <<: *python_env
    # PyPy sizes these by the machine, which would make the memory used differ from one machine to the next.
    PYPY_GC_NURSERY: 4MB
    PYPY_GC_MAX_DELTA: "{young_mib}MB"
  out_of_memory: *python_memory
  thread_failure: *python_thread
  self_test: *python_test

c:
  title: C
  suffixes: [.c]
  headers: [.h, .inc]
  lexer: c
  family: c
  tool: [gcc, cc, clang]
  install: "Debian and Ubuntu: apt install gcc libc6-dev; macOS: xcode-select --install"
  # In {tuning}, the recipe adds -Wall and the flags that make -O2 forgiving.
  # Ubuntu alone turns _FORTIFY_SOURCE on, which makes an unchecked scanf an error under -Werror.
  build: >-
    {tool} -std=gnu17 -O2 -pipe -DONLINE_JUDGE -U_FORTIFY_SOURCE {tuning}
    -x c {sources} -x none {flags} -o program -lm -lpthread
  keep: [program]
  run: "{dir}/program"
  self_test: |
    #include <stdio.h>
    int main(void) {
        char line[80];
        return !fgets(line, 80, stdin) || fputs(line, stdout) < 0;
    }

cpp:
  title: C++
  suffixes: [.cpp, .cc, .cxx, .c++, .C]
  headers: [.h, .hpp, .hh, .hxx, .h++, .inc, .inl, .ipp, .tpp]
  lexer: cpp
  family: c
  tool: [g++, c++, clang++]
  install: "Debian and Ubuntu: apt install g++; macOS: xcode-select --install"
  build: >-
    {tool} -std=gnu++20 -O2 -pipe -DONLINE_JUDGE -U_FORTIFY_SOURCE {tuning}
    -x c++ {sources} -x none {flags} -o program -lpthread
  keep: [program]
  run: "{dir}/program"
  out_of_memory: "terminat.{0,80}std::bad_alloc"
  self_test: |
    #include <cstdio>
    int main() {
        char line[80];
        return !std::fgets(line, 80, stdin) || std::fputs(line, stdout) < 0;
    }

java:
  title: Java
  suffixes: [.java]
  lexer: java
  family: java
  tool: [javac]
  locate: -J-XshowSettings:properties -version
  version: -version
  install: "Debian and Ubuntu: apt install default-jdk-headless; macOS: brew install openjdk"
  build: >-
    {tool} -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-Xmx1g -J-Xss64m -J-Duser.language=en
    {tuning} -encoding UTF-8 -proc:none -Xmaxerrs 10 -d . {flags} {sources}
  keep: ["**/*.class", "class-path/*.jar"]
  run: >-
    {bin}/java -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=1 -XX:+DisableAttachMechanism
    -XX:+ExitOnOutOfMemoryError -XX:+DisplayVMOutputToStderr -Xlog:disable
    -Xmx{heap_mib}m -Xms{start_heap_mib}m -Xmn{young_mib}m -Xss{stack_kib}k
    -Dfile.encoding=UTF-8 -Duser.language=en -Duser.country=US -Djava.io.tmpdir=. -DONLINE_JUDGE=true
    -cp {dir}:{dir}/class-path/* {main}
  out_of_memory: 'java\.lang\.OutOfMemoryError'
  thread_failure: '^Exception in thread "'
  self_test: |
    public final class Echo {
        private Echo() {}
        public static void main(String[] args) {
            System.out.println(new java.util.Scanner(System.in).nextLine());
        }
    }

pascal:
  title: Pascal
  suffixes: [.pas, .pp, .lpr, .dpr]
  headers: [.inc]
  lexer: delphi
  family: pascal
  tool: [fpc]
  locate: -PB
  version: -iV
  install: "Debian and Ubuntu: apt install fp-compiler; macOS: brew install fpc"
  build: "{tool} -l- -v0ew -O2 -XS -Sgic -Se10 -dONLINE_JUDGE -FE. -oprogram {sources} {flags}"
  keep: [program]
  run: "{dir}/program"
  out_of_memory: "^(Runtime error 203 |EOutOfMemory)"
  self_test: |
    program echo(input, output);
    var c: char;
    begin
      c := ' ';
      while not eoln do begin read(c); write(c) end;
      writeln
    end.

javascript:
  title: JavaScript
  suffixes: [.js, .mjs, .cjs]
  lexer: javascript
  family: javascript
  tool: [node, nodejs]
  locate: -p process.execPath
  install: "Debian and Ubuntu: apt install nodejs; macOS: brew install node"
  build: "{tool} {flags} --check {each}"
  run: >-
    {tool} --max-old-space-size={heap_mib} --max-semi-space-size=2 --stack-size={stack_kib} --v8-pool-size=1
    {flags} {dir}/{main}
  env:
    OPENSSL_CONF: /dev/null
    UV_USE_IO_URING: "0"
  out_of_memory: "heap out of memory|Fatal (JavaScript|process) (OOM|out of memory|invalid size)|buffer allocation failed"
  self_test: |
    process.stdin.pipe(process.stdout);

rust:
  title: Rust
  suffixes: [.rs]
  lexer: rust
  family: rust
  tool: [rustc]
  linker: [cc, gcc, clang]
  locate: --print sysroot
  install: "Debian and Ubuntu: apt install rustc gcc; elsewhere: https://rustup.rs"
  build: >-
    {tool} --edition=2021 --crate-name=program -Copt-level=2 -Cstrip=symbols -Clinker={linker} {flags} -o program {main}
  keep: [program]
  run: "{dir}/program"
  env:
    RUST_MIN_STACK: "{stack_bytes}"
  out_of_memory: '^memory allocation of \d+ bytes failed'
  thread_failure: '^thread .* panicked at '
  self_test: |
    fn main() {
        let mut line = String::new();
        std::io::stdin().read_line(&mut line).unwrap();
        print!("{}", line);
    }
