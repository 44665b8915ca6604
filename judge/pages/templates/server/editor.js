// The form for handing in works without this. It adds drafts, indentation, and sending without leaving the page.

const form = document.getElementById("editor");
const { code, language, file, nonce, cost } = form.elements;
const key = `draft ${form.dataset.draft}`;
const starter = () => language.selectedOptions[0].dataset.starter;

function keepDraft() {
  try {
    localStorage.setItem(key, JSON.stringify({ language: language.value, code: code.value }));
  } catch {
    // Storage may be full or forbidden. The text is still in the editor.
  }
}

function restoreDraft() {
  try {
    const draft = JSON.parse(localStorage.getItem(key));
    if ([...language.options].some((option) => option.value === draft.language)) language.value = draft.language;
    code.value = draft.code;
  } catch {
    // There is none.
  }
}

if ("given" in form.dataset) {
  history.replaceState(null, "", location.pathname + location.hash); // or a reload would undo later typing
} else {
  restoreDraft();
}
code.addEventListener("input", keepDraft);

let lastStarter = starter();
language.addEventListener("change", () => {
  if (code.value === lastStarter || !code.value.trim()) code.value = starter();
  lastStarter = starter();
  keepDraft();
});

makeIndenting(code);
document.getElementById("keys").hidden = false;

function complain(words, link) {
  const note = Object.assign(document.createElement("p"), { className: "note bad", textContent: words });
  note.setAttribute("role", "alert");
  if (link) note.append(" ", Object.assign(document.createElement("a"), { href: location.pathname, textContent: link }));
  document.getElementById("error").replaceChildren(note);
}

async function send(action) {
  const body = new FormData(form);
  body.set("action", action);
  const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: { Accept: "application/json" } });
  const answer = await response.json();
  if (!response.ok) {
    cost.value = answer.cost ?? cost.value;
    return complain(answer.error, response.status === 401 ? "Sign in again; your code is kept." : "");
  }
  document.getElementById("error").replaceChildren();
  if (!answer.is_trial) return location.assign(answer.attempt);
  nonce.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  document.getElementById("result").replaceChildren();
  document.getElementById("progress").textContent = "Running…";
  document.dispatchEvent(new CustomEvent("follow", { detail: answer.attempt_status }));
}

let isSending = false;
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isSending) return;
  isSending = true;
  keepDraft();
  try {
    await send(event.submitter?.value ?? "trial");
  } catch {
    // The nonce stays, so if the request did arrive, sending it again costs no second attempt.
    const cause = file.files.length ? "The server cannot be reached, or a file has changed since you chose it." : "The server cannot be reached.";
    complain(`${cause} Your code is still here. Try again; it will not be counted twice.`);
  }
  isSending = false;
});
