// Loads a student's library and runs one call on it, inside the sandbox. It knows no expected answer.
"use strict";
const fs = require("fs");
const path = require("path");
const url = require("url");
const vm = require("vm");

const jobFile = process.argv.pop();
const job = JSON.parse(fs.readFileSync(jobFile, "utf8"));
fs.unlinkSync(jobFile);

const exit = process.exit.bind(process);
const print = process.stdout.write.bind(process.stdout);
const printError = process.stderr.write.bind(process.stderr);
const scopes = []; // for each file, a function that evaluates code at its top level
const exported = [];
let loadError;

globalThis.judgeScope = (evaluate) => scopes.push(evaluate);

function describe(error) {
  return error instanceof Error ? String(error.stack) : `Uncaught ${require("util").inspect(error)}`;
}

function stop(report) {
  print(report, () => exit(1));
}

// Finds one of the student's names, as {value, scope}. The file that was loaded first wins.
function lookUp(name) {
  const isOurs = ["arguments", "module", "exports", "require", "__filename", "__dirname"].includes(name);
  if (typeof name !== "string" || isOurs || !/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name)) return undefined;
  for (const scope of scopes) {
    try {
      const value = scope(name);
      if (!(name in globalThis) || value !== globalThis[name]) return { value, scope };
    } catch {
      // The file lacks the name, or crashed before it got its value.
    }
  }
  for (const names of exported) {
    if (Object.hasOwn(names, name)) return { value: names[name] };
  }
  return undefined;
}

const library = new Proxy({}, { get: (_, name) => lookUp(name)?.value });

// A module may be a single function or class, which needs no name of its own.
function wholeLibrary() {
  const single = exported.find((value) => typeof value === "function");
  return single ? new Proxy(single, { get: (target, name) => target[name] ?? library[name] }) : library;
}

function requireForCall(name) {
  const isLibrary = path.parse(name).name.toLowerCase() === job.library.toLowerCase();
  return isLibrary ? wholeLibrary() : require(name);
}

function find(name) {
  if (name === "require") return { value: requireForCall };
  if (name === "assert") return lookUp(name) ?? { value: require("assert") };
  return lookUp(name) ?? (name === job.library ? { value: wholeLibrary() } : undefined);
}

const names = new Proxy(Object.create(null), {
  has: (_, name) => find(name) !== undefined,
  get: (_, name) => find(name)?.value,
  set(_, name, value) {
    find(name).scope?.(`(judgeValue) => { ${name} = judgeValue; }`)(value);
    return true;
  },
});

function compileCall() {
  try {
    new vm.Script(`(async function () {${job.call}\n})`);
    return vm.runInThisContext(`(async function () { with (this) { return (async () => {${job.call}\n})(); } })`, "call");
  } catch (error) {
    stop(`${job.marks.invalid}${error.message}`);
    return undefined;
  }
}

// What a CommonJS file exported before it crashed is known to that file alone.
function ownExports(scope) {
  try {
    return Object(scope("module.exports"));
  } catch {
    return {};
  }
}

// Nothing that the files do while they load counts: no exit, no exception and no timer.
async function load() {
  const timers = [];
  const usual = { setTimeout, setInterval };
  for (const [name, start] of Object.entries(usual)) {
    globalThis[name] = Object.assign((...args) => {
      const timer = start(...args);
      timers.push(timer);
      return name === "setInterval" ? timer.unref() : timer;
    }, start);
  }
  const remember = (error) => (loadError ??= error);
  process.on("uncaughtException", remember);
  process.exit = () => {
    throw new Error("process.exit was called");
  };
  const idle = () => new Promise((resolve) => process.once("beforeExit", () => setImmediate(resolve)));
  for (const file of job.files) {
    const loading = import(url.pathToFileURL(path.join(__dirname, file))).then((module) => {
      exported.push(...[module, module.default].filter((value) => Object(value) === value));
    }, remember);
    await Promise.race([loading, idle()]); // it may wait for input that never comes
  }
  exported.push(...scopes.map(ownExports));
  timers.forEach(clearTimeout);
  await idle();
  timers.forEach(clearTimeout);
  Object.assign(globalThis, usual);
  process.off("uncaughtException", remember);
  process.exit = exit;
  process.exitCode = 0;
}

// The name that the call itself missed, if that is why it failed.
function missingName(error) {
  const place = String(error?.stack).split("\n").find((line) => line.startsWith("    at ")) ?? "";
  const found = /([\w$]+) is not (?:defined|a function|a constructor)$/.exec(error?.message);
  return /[ (]call:\d/.test(place) ? found?.[1] : undefined;
}

function fail(error) {
  const name = missingName(error);
  if (name && loadError) printError(`Your code stopped while it was loaded:\n${describe(loadError)}\n`);
  if (!name) printError(`${describe(error)}\n`);
  stop(name ? job.marks.missing + name : "");
}

async function main() {
  const call = compileCall();
  if (!call) return;
  await load();
  process.on("uncaughtException", fail);
  print(job.marks.start);
  await call.call(names);
  process.once("beforeExit", () => print(job.marks.end));
}

main().catch(fail);
