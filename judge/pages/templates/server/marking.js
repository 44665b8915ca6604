// Marking by keyboard and by click. Without this script the page is an ordinary form, and works all the same.

const CHOICES = 6; // reusable comments that are offered at a time
const RENEW_EVERY = 60_000;

const next = document.getElementById("next");
const form = document.getElementById("paper");

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!event.repeat) next.click();
});

if (form) {
  document.getElementById("keys").hidden = false;
  stepThroughItems();
  commentOnLines();
  offerEarlierComments();
  keepInTouch();
}

// Enter in the last item submits the form, as it does in any form.
function stepThroughItems() {
  const items = [...form.querySelectorAll(".item input")];
  items.forEach((item, index) => {
    item.addEventListener("focus", () => item.select());
    item.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
      if (event.repeat || items[index + 1]) event.preventDefault();
      if (!event.repeat) items[index + 1]?.focus();
    });
  });
  if (items.includes(document.activeElement)) document.activeElement.select();
}

// A file is one stop for Tab, and the arrows move within it.
function commentOnLines() {
  for (const file of form.querySelectorAll(".code-lines")) {
    const numbers = [...file.querySelectorAll(".line button")];
    let stop = numbers[0];
    for (const number of numbers) Object.assign(number, { type: "button", tabIndex: number === stop ? 0 : -1 });
    file.addEventListener("focusin", ({ target }) => {
      if (!numbers.includes(target)) return;
      stop.tabIndex = -1;
      stop = Object.assign(target, { tabIndex: 0 });
    });
    file.addEventListener("click", ({ target }) => {
      const line = target.closest(".line");
      const isSelecting = !target.closest("button") && !getSelection().isCollapsed;
      if (line && !isSelecting) openComment(line);
    });
    file.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step && numbers.includes(event.target)) {
        event.preventDefault();
        numbers[numbers.indexOf(event.target) + step]?.focus();
      } else if (event.key === "Escape" && event.target.matches("textarea")) {
        closeComment(event.target);
      }
    });
  }
}

function openComment(line) {
  const number = line.querySelector("button");
  if (!form.elements[number.value]) {
    const box = document.getElementById("new-comment").content.firstElementChild.cloneNode(true);
    box.querySelector(".label").textContent = number.getAttribute("aria-label");
    box.querySelector("textarea").name = number.value;
    line.after(box);
  }
  form.elements[number.value].focus();
}

// An emptied comment that is stored has to stay in the form, or it would not be removed.
function closeComment(area) {
  const box = area.closest(".box");
  box.previousElementSibling.querySelector("button").focus();
  if (!area.value && !JSON.parse(form.elements.seen.value).fields[area.name]) box.remove();
}

// One list follows the focus from comment to comment. It goes only on a click or a key, never between the press and
// the release of the mouse, when the page would move under it.
function offerEarlierComments() {
  const stored = JSON.parse(document.getElementById("reusable").textContent);
  const list = Object.assign(document.createElement("div"), { className: "reusable", role: "group" });
  list.ariaLabel = "Earlier comments";
  let area = null;

  function offer(target) {
    if (list.contains(target)) return;
    area = target.matches("[data-reuse]") ? target : null;
    const choices = area ? matching(area, stored[area.dataset.reuse]) : [];
    list.replaceChildren(...choices.map(choice));
    if (choices.length) area.closest(".box").after(list);
    else list.remove();
  }

  function choice(text) {
    const button = Object.assign(document.createElement("button"), { type: "button", tabIndex: -1, title: text });
    button.textContent = text;
    button.addEventListener("click", () => {
      area.value = text;
      area.focus();
      area.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return button;
  }

  for (const kind of ["click", "input", "keyup"]) form.addEventListener(kind, () => offer(document.activeElement));
  form.addEventListener("keydown", (event) => {
    const { key, target } = event;
    let goal = null;
    if (list.contains(target)) {
      goal = { ArrowDown: target.nextSibling ?? target, ArrowUp: target.previousSibling ?? area, Escape: area }[key];
    } else if (target === area && key === "ArrowDown" && area.selectionEnd === area.value.length) {
      goal = list.firstChild;
    }
    if (goal) {
      event.preventDefault();
      goal.focus();
    }
  });
}

// Those that have every word typed so far. This page's own come first, saved or not.
function matching(area, stored) {
  const typed = area.value.trim();
  const words = typed.toLowerCase().split(/\s+/);
  const here = [...form.querySelectorAll(`[data-reuse=${area.dataset.reuse}]`)].map((other) => other.value.trim());
  const fits = (text) => text && text !== typed && words.every((word) => text.toLowerCase().includes(word));
  return [...new Set([...here, ...stored])].filter(fits).slice(0, CHOICES);
}

// The form is sent only when the server is there to take it, so a lost connection or sign-in loses nothing typed.
function keepInTouch() {
  const token = form.elements.csrfmiddlewaretoken;
  const other = document.getElementById("other");
  let isUnsaved = "unsaved" in form.dataset;
  let isChecked = false;

  async function ask(options = {}) {
    try {
      const response = await fetch(form.dataset.presence, { headers: { Accept: "application/json" }, ...options });
      if (!response.ok) return false;
      const answer = await response.json();
      token.value = answer.csrf;
      other.hidden = !answer.other;
      other.querySelector("b").textContent = answer.other;
      return true;
    } catch {
      return false;
    }
  }

  const claim = () => document.hidden || ask({ method: "POST", body: new URLSearchParams([[token.name, token.value]]) });
  claim();
  setInterval(claim, RENEW_EVERY);

  form.addEventListener("input", () => (isUnsaved = true));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    if (isChecked) return;
    event.preventDefault();
    isChecked = await ask();
    document.getElementById("unsent").hidden = isChecked;
    if (!isChecked) return;
    isUnsaved = false;
    form.requestSubmit(event.submitter);
    isChecked = false;
  });
}
