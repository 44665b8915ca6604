// The Worker. runtime.py puts PYODIDE (its folder), SOURCES (our Python, by path) and fork.js before this text.
//
// The page sends {kit} once, with the address of the problem's download, and then {name, source, input} for each run.
// The Worker sends {ready}, or {failure} with a reason. inside/checking.py lists what it sends during a run. Around each
// program it also sends {launched}, with the time that this may take, so that the page can end a Worker that hangs.

async function fetched(address, options) {
  const answer = await fetch(address, options);
  if (!answer.ok) throw new Error(`${address} is missing (${answer.status})`);
  return answer;
}

function fail(error) {
  postMessage({ failure: String(error?.message ?? error).trim().split("\n").pop() });
}

// Pyodide would wait for ever if its largest file failed, or came from a server that does not know its type.
const instantiateStreaming = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (coming, imports) => {
  try {
    const answer = await coming;
    if (!answer.ok) throw new Error(`${answer.url} is missing (${answer.status})`);
    if (answer.headers.get("Content-Type") === "application/wasm") return await instantiateStreaming(answer, imports);
    return await WebAssembly.instantiate(await answer.arrayBuffer(), imports);
  } catch (error) {
    fail(error);
    throw error;
  }
};

async function startPython() {
  const [{ loadPyodide }, engine] = await Promise.all([import(`${PYODIDE}pyodide.js`), import(`${PYODIDE}pyodide.asm.js`)]);
  return loadPyodide({
    indexURL: new URL(PYODIDE, location.href).href,
    createPyodideModule: engine.default,
    env: { PYTHONHASHSEED: "0", PYTHONUTF8: "1", HOME: "/tmp" },
  });
}

async function load(kit) {
  const download = fetched(kit, { cache: "no-cache" }).then((answer) => answer.arrayBuffer());
  const [pyodide, zipped] = await Promise.all([startPython(), download]);
  const { FS } = pyodide;
  pyodide.unpackArchive(zipped, "zip", { extractDir: "/kit" });
  const folder = `/kit/${FS.readdir("/kit").find((name) => !/^\.\.?$/.test(name))}/check_files`;
  FS.mkdirTree(`${folder}/judge/practice/browser/inside`);
  for (const [path, text] of Object.entries(SOURCES)) FS.writeFile(`${folder}/judge/practice/browser/${path}`, text);
  pyodide.pyimport("sys").path.append(folder);
  const { Checking } = pyodide.pyimport("judge.practice.browser.inside.checking");
  const checking = Checking(folder, forker(pyodide), (json) => postMessage(JSON.parse(json)));
  postMessage({ ready: true });
  return checking;
}

let loading;
onmessage = async ({ data }) => {
  try {
    if (data.kit) await (loading = load(data.kit));
    else (await loading).run(data.name, data.source, data.input);
  } catch (error) {
    fail(error);
  }
};
