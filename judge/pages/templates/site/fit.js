// Paper cannot scroll. This tells site.css how many ems a table or a formula needs, so that it can shrink to the page.
addEventListener("beforeprint", () => {
  const MOST_EMS = 90; // what A4 holds in the smallest type that site.css uses
  const folded = [...document.querySelectorAll(".prose details:not([open])")];
  for (const details of folded) details.open = true;
  for (const content of document.querySelectorAll(".prose .scroll > table, .formula > math")) {
    content.classList.add("measuring");
    const ems = content.getBoundingClientRect().width / parseFloat(getComputedStyle(content).fontSize);
    content.classList.remove("measuring");
    content.style.setProperty("--ems", 1.03 * ems + 1); // small letters and borders take a little more
    content.style.setProperty("--columns", Math.max(1, ...[...content.rows ?? []].map((row) => row.cells.length)));
    content.classList.toggle("fitted", ems < MOST_EMS);
  }
  for (const details of folded) details.open = false;
});
