// Indentation in a <textarea>, for the site's editor and the server's. Escape and then Tab leaves it.
function makeIndenting(area) {
  const INDENT = "    ";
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
  return { put, shift };
}
