// What every page does: it follows an attempt until its result is final, and forgets drafts at signing out.

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let followed = null;

async function follow(address, seen) {
  const progress = document.getElementById("progress");
  const mine = (followed = {});
  for (let pause = 150; seen !== "done"; pause = Math.min(pause * 1.4, seen === "retrying" ? 15000 : 3000)) {
    await sleep(pause);
    let answer;
    try {
      answer = await (await fetch(`${address}?seen=${seen}`, { headers: { Accept: "application/json" } })).json();
    } catch {
      answer = { words: "The server cannot be reached. Your work is safe there, and this page keeps trying." };
    }
    if (mine !== followed) return;
    const words = answer.words ?? "The result cannot be shown just now. Your work is safe. Reload the page.";
    if (progress.textContent !== words) progress.textContent = words;
    if (answer.html) document.getElementById("result").innerHTML = answer.html;
    seen = answer.stage ?? seen;
  }
}

document.addEventListener("follow", (event) => follow(event.detail, ""));
const polled = document.querySelector("[data-poll]");
if (polled) follow(polled.dataset.poll, polled.dataset.stage);

// The next person at a shared computer must not find them.
document.getElementById("sign-out")?.addEventListener("submit", () => {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith("draft ")) localStorage.removeItem(key);
  }
});
