// Makes a <textarea> fit for Python: indentation, line numbers, and a draft that outlasts the page.
function makeEditor(area, lineNumbers, onUnkept) {
  const INDENT = "    ";
  const key = `judge-draft:${location.pathname}`;
  let mayLeave = false;

  // Unlike setting the value, this can be undone.
  function put(text, start = area.selectionStart, end = area.selectionEnd) {
    area.focus();
    area.setSelectionRange(start, end);
    if (text === area.value.slice(start, end) || document.execCommand(text ? "insertText" : "delete", false, text)) return;
    area.setRangeText(text, start, end, "end");
    area.dispatchEvent(new Event("input"));
  }

  const lineStart = (place) => area.value.slice(0, place).lastIndexOf("\n") + 1;

  // Moves all the lines that the selection touches.
  function shift(isInwards) {
    const { selectionStart: start, selectionEnd: end, value } = area;
    const first = lineStart(start);
    const last = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
    const lines = value.slice(first, last).split("\n");
    const moved = lines.map((line) => (isInwards ? INDENT + line : line.replace(/^( {1,4}|\t)/, ""))).join("\n");
    put(moved, first, last);
    const caret = Math.max(first, start + moved.length - (last - first));
    if (start === end) area.setSelectionRange(caret, caret);
    else area.setSelectionRange(first, first + moved.length);
  }

  function showLines() {
    lineNumbers.textContent = `${area.value.split("\n").map((_, index) => index + 1).join("\n")}\n\n\n`;
    lineNumbers.scrollTop = area.scrollTop;
  }

  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      onUnkept();
    }
  }

  function showDraft() {
    withStorage((storage) => (area.value = storage.getItem(key) ?? area.defaultValue));
    showLines();
  }

  area.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && !mayLeave && !event.ctrlKey && !event.altKey && !event.metaKey) {
      event.preventDefault();
      shift(!event.shiftKey);
    }
    if (event.key !== "Shift") mayLeave = event.key === "Escape";
  });
  // The keyboards of phones send no keydown that can be told apart.
  area.addEventListener("beforeinput", (event) => {
    const line = area.value.slice(lineStart(area.selectionStart), area.selectionStart);
    const indentation = line.match(/^[ \t]*/)[0] + (/^[^#]*:\s*$/.test(line) ? INDENT : "");
    if (event.inputType === "insertLineBreak" && indentation && event.cancelable) {
      event.preventDefault();
      put(`\n${indentation}`);
    }
  });
  area.addEventListener("input", () => {
    showLines();
    // An untouched starter is no draft, since the teacher may still mend it.
    withStorage((storage) => (area.value === area.defaultValue ? storage.removeItem(key) : storage.setItem(key, area.value)));
  });
  area.addEventListener("scroll", () => (lineNumbers.scrollTop = area.scrollTop));
  addEventListener("storage", (event) => event.key === key && showDraft()); // it was edited in another tab
  showDraft();
  return { shift, reset: () => put(area.defaultValue, 0, area.value.length) };
}
