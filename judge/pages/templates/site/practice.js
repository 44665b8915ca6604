// Ties the editor to the Worker, and shows what that reports. All that it shows is put in as text.
const GRACE_SECONDS = 3; // the Worker stops a program itself, unless that is stuck inside a single operation
const TONES = { passed: "good", failed: "bad", undecided: "warn", skipped: "muted" };
const OPENED = 3; // tests that did not pass

const section = document.querySelector(".practice");
const part = (selector) => section.querySelector(selector);
const button = (name) => part(`button[name=${name}]`);
const [area, progress, results] = [part("#practice-source"), part(".progress"), part(".results")];
const isOnDisk = location.protocol === "file:";
const editor = makeEditor(area, part(".line-numbers"), () => {
  part(".draft").textContent = "This browser does not keep your draft, so save it as a file.";
});

let worker = null;
let isReady = false;
let run = null; // the one under way
let watchdog;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function panel({ label, text }) {
  const body = text ? element("pre", "", element("code", "", text)) : element("p", "", "Nothing at all.");
  if (text) body.tabIndex = 0;
  return element("div", "listing", element("div", "label", label), body);
}

function show({ title, status, verdict = "", meaning, message, notes = [], panels = [] }) {
  const words = status !== "passed" ? meaning : run.isOwn ? "ran to its end" : "passed";
  const heading = [title, " ", element("span", `badge ${TONES[status]}`, words)];
  const body = notes.map((note) => element("p", "muted", `Note: ${note}`));
  if (message) body.unshift(element("p", message.includes("\n") ? "message lines" : "message", message));
  if (panels.length) body.push(element("div", "streams", ...panels.map(panel)));
  const result = body.length
    ? element("details", "result", element("summary", "", ...heading), ...body)
    : element("div", "result", ...heading);
  if (body.length) result.open = status !== "skipped" && results.querySelectorAll("[open]").length < OPENED;
  Object.assign(result.dataset, { status, verdict });
  results.append(result);
}

// A button that is disabled would lose the keyboard's place.
function setRun(next, sentence) {
  run = next;
  progress.textContent = sentence;
  for (const name of ["run", "try"]) button(name).setAttribute("aria-disabled", Boolean(run));
  if (!run && document.activeElement === button("stop")) button("run").focus();
  button("stop").disabled = !run;
}

function endWorker(sentence) {
  clearTimeout(watchdog);
  worker.terminate();
  [worker, isReady] = [null, false];
  if (run) setRun(null, sentence);
}

function giveUp(reason) {
  endWorker(`Python could not run in this browser (${reason}). That is not a fault in your program. Try again, or use check.py.`);
}

function timeOut({ seconds, isSubmission }) {
  if (!isSubmission) return giveUp("one of the judge's own programs took too long");
  const message = `was still running after ${Number(seconds.toFixed(1))} s, and was stopped; look for an endless loop`;
  show({ title: run.title, status: "failed", verdict: "TLE", meaning: "time limit exceeded", message });
  endWorker("Your program had to be stopped, and nothing more was run.");
}

function hear({ data }) {
  if ("failure" in data) return giveUp(data.failure);
  if ("launched" in data) {
    clearTimeout(watchdog);
    if (data.launched) watchdog = setTimeout(timeOut, 1000 * (data.launched.seconds + GRACE_SECONDS), data.launched);
  }
  isReady ||= "ready" in data;
  if (data.ready && run) progress.textContent = "Running…";
  if (data.program?.status === "passed") results.append(...data.program.notes.map((note) => element("p", "terms", `Note: ${note}`)));
  else if (data.program) show(data.program);
  if (data.next) run.title = data.next;
  if (data.test) show(data.test);
  if (data.done) setRun(null, data.done);
}

function startWorker() {
  if (worker || isOnDisk) return;
  worker = new Worker(section.dataset.worker, { type: "module" });
  worker.onmessage = hear;
  worker.onerror = (event) => giveUp(event.message || "its files did not load");
  worker.postMessage({ kit: new URL(section.dataset.kit, location.href).href });
}

function start(input) {
  if (run) return;
  results.replaceChildren();
  if (isOnDisk) return setRun(null, "This page was opened from a disk. The note above the editor says how to serve it.");
  if (!area.value.trim()) return setRun(null, "Write your program in the editor first.");
  startWorker();
  setRun({ title: "Your program", isOwn: input !== undefined }, isReady ? "Running…" : "Loading Python, which takes a while…");
  worker.postMessage({ name: section.dataset.name, source: area.value, input });
}

function save() {
  const href = URL.createObjectURL(new Blob([area.value], { type: "text/x-python" }));
  Object.assign(document.createElement("a"), { href, download: section.dataset.name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

const actions = {
  run: () => start(),
  try: () => start(part(".own-input").value.replace(/([^\n])$/, "$1\n")),
  stop: () => endWorker("Stopped."),
  save,
  reset: () => confirm("Throw away your draft, and start again?") && editor.reset(),
  indent: () => editor.shift(true),
  outdent: () => editor.shift(false),
};
for (const [name, action] of Object.entries(actions)) button(name).addEventListener("click", action);
for (const [field, action] of [[area, actions.run], [part(".own-input"), actions.try]]) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    action();
  });
}
area.addEventListener("input", startWorker, { once: true });
part(".from-disk").hidden = !isOnDisk;
part(".workplace").hidden = false;
