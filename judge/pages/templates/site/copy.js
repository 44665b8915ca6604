for (const button of document.querySelectorAll("button.copy")) {
  const code = button.closest(".listing").querySelector("pre code");
  const label = button.firstElementChild;
  button.hidden = false;
  button.addEventListener("click", async () => {
    let copied = true;
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // Plain HTTP and the frames of an LMS have no clipboard API.
      const fill = (event) => {
        event.clipboardData.setData("text/plain", code.textContent);
        event.preventDefault();
      };
      getSelection().selectAllChildren(code);
      document.addEventListener("copy", fill);
      copied = document.execCommand("copy");
      document.removeEventListener("copy", fill);
      if (copied) getSelection().removeAllRanges();
    }
    label.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (label.textContent = "Copy"), 1500);
  });
}
