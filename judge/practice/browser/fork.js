// A browser has no processes, so this makes one of a kind inside Pyodide. It copies Python's memory, lets the child run
// on the original, and puts the copy back. Whatever the child did to the interpreter is then undone, even a crash.
// Open files and the working folder are kept by JavaScript, and are put back one by one.

class Exceeded {
  constructor(limit) {
    this.limit = limit;
  }
}

// Returns a function that takes and gives JSON. Its other half is inside/launcher.py.
function forker(pyodide) {
  const { FS, _module: wasm } = pyodide;
  let copy = new Uint8Array();
  let watch = () => {};

  // Python looks for a signal buffer every few steps. What is thrown from there passes every `except` of a program.
  pyodide.setInterruptBuffer([0]);
  Object.defineProperty(wasm, "Py_EmscriptenSignalBuffer", { get: () => watch() });

  function keepMemory() {
    const [size, stack] = [wasm._sbrk(0) >>> 0, wasm.stackSave()];
    if (copy.length < size) copy = new Uint8Array(size + 2 ** 22);
    copy.set(wasm.HEAPU8.subarray(0, size));
    return () => {
      wasm.HEAPU8.set(copy.subarray(0, size));
      wasm.stackRestore(stack);
    };
  }

  // Gives the child its own descriptors, and lets it write nowhere but in the places that are cleared afterwards.
  function keepFiles({ streams, writable }) {
    const [open, folder, modes] = [FS.streams.splice(0), FS.cwd(), new Map()];
    const spared = writable.map((path) => FS.lookupPath(path).node);
    const protect = (node) => {
      if (spared.includes(node) || !(FS.isDir(node.mode) || FS.isFile(node.mode))) return;
      modes.set(node, node.mode);
      node.mode &= ~0o222;
      if (FS.isDir(node.mode)) Object.values(node.contents).forEach(protect);
    };
    protect(FS.root);
    streams.forEach((path, descriptor) => FS.open(path, descriptor ? "a" : "r"));
    return () => {
      FS.streams.splice(0, Infinity, ...open);
      modes.forEach((mode, node) => (node.mode = mode));
      FS.chdir(folder);
    };
  }

  function runChild({ code, seconds, outputBytes, errorBytes, memoryBytes }) {
    const [output, errors] = [FS.streams[1].node, FS.streams[2].node];
    const [deadline, ceiling] = [performance.now() + 1000 * seconds, (wasm._sbrk(0) >>> 0) + memoryBytes];
    const hasWrittenTooMuch = () => output.usedBytes > outputBytes || errors.usedBytes > errorBytes;
    let steps = 0;
    watch = () => {
      if (hasWrittenTooMuch()) throw new Exceeded("output");
      if (++steps % 16) return; // the clock is slow to read
      if (wasm._sbrk(0) >>> 0 > ceiling) throw new Exceeded("memory");
      if (performance.now() > deadline) throw new Exceeded("time");
    };
    try {
      wasm._PyRun_SimpleString(wasm.stringToNewUTF8(code));
      return { crash: "the child returned" };
    } catch (thrown) {
      if (hasWrittenTooMuch()) return { exceeded: "output" };
      if (thrown instanceof Exceeded) return { exceeded: thrown.limit };
      return thrown?.name === "ExitStatus" ? { status: thrown.status & 255 } : { crash: String(thrown) };
    } finally {
      watch = () => {};
    }
  }

  return (json) => {
    const request = JSON.parse(json);
    postMessage({ launched: { seconds: request.seconds, isSubmission: request.isSubmission } });
    const undo = [keepMemory(), keepFiles(request)];
    try {
      return JSON.stringify(runChild(request));
    } finally {
      undo.forEach((step) => step());
      postMessage({ launched: null });
    }
  };
}
