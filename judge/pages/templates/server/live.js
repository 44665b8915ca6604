// Keeps the live view up to date. A large class is asked for less often, so that it costs the server little.

const LEAST_PAUSE = 5000;
const PAUSE_PER_COST = 20;
const control = document.getElementById("renewal");
const trouble = control.querySelector("[role=status]");
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A part that somebody is reading closely or working in stays as it is, and says so.
function isInUse(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.containsNode(part, true);
  return isSelected || part.querySelector(":focus-visible, details[open]") !== null;
}

async function renew() {
  const response = await fetch(location.pathname, { redirect: "manual" });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const isHeld = part.classList.toggle("held", isInUse(part));
    const { innerHTML } = fresh.getElementById(part.id);
    if (!isHeld && part.innerHTML !== innerHTML) part.innerHTML = innerHTML;
  }
}

control.hidden = false;
for (let cost = 0; ; ) {
  await sleep(Math.max(LEAST_PAUSE, Math.min(PAUSE_PER_COST * cost, 120000)));
  if (document.hidden || !control.querySelector("input").checked) continue;
  const start = performance.now();
  try {
    await renew();
    trouble.textContent = "";
  } catch {
    trouble.textContent = "That has just failed. Reload the page to see why.";
  }
  cost = performance.now() - start;
}
