// Sorts and searches the table of students. Only a page of rows is in the document at a time,
// because a browser takes seconds to lay out ten thousand.
(() => {
  const PAGE = 500;
  const table = document.getElementById("table");
  const search = document.getElementById("search");
  const more = document.getElementById("more");
  const input = search.querySelector("input");
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = [...body.rows].map((element) => ({ element }));
  let limit = PAGE;

  function show() {
    const words = fold(input.value).split(/\s+/).filter(Boolean);
    const text = (row) => (row.text ??= fold([...row.element.cells].map((cell) => cell.textContent).join(" ")));
    const found = rows.filter((row) => words.every((word) => text(row).includes(word)));
    const shown = found.slice(0, limit);
    body.replaceChildren(...shown.map((row) => row.element));
    search.querySelector("[role=status]").textContent = `${found.length} of ${rows.length}`;
    more.hidden = shown.length === found.length;
    more.textContent = `Show more (${found.length - shown.length} left)`;
  }

  function sortBy(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const numeric = heading.classList.contains("number");
    for (const row of rows) {
      const text = row.element.cells[heading.cellIndex].textContent;
      // A pending mark sorts below every score.
      row.key = !numeric ? text : Number.isNaN(parseFloat(text)) ? -Number.MAX_VALUE : parseFloat(text);
    }
    rows.sort((a, b) => sign * (numeric ? a.key - b.key : collator.compare(a.key, b.key)));
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    show();
  }

  for (const heading of headings) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
  const showUpTo = (count) => { limit = count; show(); };
  input.addEventListener("input", () => showUpTo(PAGE));
  more.addEventListener("click", () => showUpTo(limit + PAGE));
  addEventListener("beforeprint", () => showUpTo(Infinity));
  addEventListener("afterprint", () => showUpTo(PAGE));
  search.hidden = false;
  show();
  table.classList.add("ready");
})();
