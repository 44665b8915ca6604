// Sorts and searches the table of students. Only a page of rows is in the document at a time,
// because a browser takes seconds to lay out ten thousand. It needs search.js before it.
(() => {
  const PAGE = 500;
  const table = document.getElementById("table");
  const search = document.getElementById("search");
  const more = document.getElementById("more");
  const input = search.querySelector("input");
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const finder = rowFinder(headings);
  const folds = [...body.querySelectorAll("details")];
  const box = table.parentElement;
  const rows = [...body.rows].map((element) => ({ element }));
  const sorts = []; // the columns that were clicked, of which the earlier ones break ties
  let limit = PAGE;

  function show() {
    const isFound = finder(input.value);
    const found = rows.filter((row) => isFound(row.element));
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
    sorts.push(heading.cellIndex);
  }

  // The browser's history keeps the view, so that Back finds the table as it was left.
  function remember() {
    const open = folds.flatMap((fold, index) => (fold.open ? [index] : []));
    history.replaceState({ query: input.value, sorts, limit, open, scroll: [box.scrollLeft, box.scrollTop] }, "");
  }

  function restore(view) {
    input.value = view.query;
    limit = view.limit;
    for (const column of view.sorts) if (headings[column]) sortBy(headings[column]);
    for (const index of view.open) folds[index]?.setAttribute("open", "");
  }

  for (const heading of headings) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => { sortBy(heading); show(); });
    heading.append(button);
  }
  const showUpTo = (count) => { limit = count; show(); };
  input.addEventListener("input", () => { showUpTo(PAGE); remember(); });
  addEventListener("click", remember);
  more.addEventListener("click", () => showUpTo(limit + PAGE));
  addEventListener("beforeprint", () => showUpTo(Infinity));
  addEventListener("afterprint", () => showUpTo(PAGE));
  search.hidden = false;
  const view = history.state;
  if (view?.sorts) restore(view);
  show();
  table.classList.add("ready");
  if (view?.scroll) box.scrollTo(...view.scroll);
})();
