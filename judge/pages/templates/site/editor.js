// Makes a <textarea> fit for Python: indentation, line numbers, and a draft that outlasts the page.
function makeEditor(area, lineNumbers, onUnkept) {
  const key = `judge-draft:${location.pathname}`;
  const { put, shift } = makeIndenting(area);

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
