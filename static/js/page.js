// The small behaviours that any page may ask for with a data attribute.
const COPIED_FOR_MS = 1500;
const TOAST_FOR_MS = 8000;

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest(selector);
    if (element) handle(element, event);
  });
}

function closeMenus({ except } = {}) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

function toast(text) {
  const banner = document.getElementById("toast");
  banner.textContent = text;
  banner.hidden = false;
  setTimeout(() => (banner.hidden = true), TOAST_FOR_MS);
}

on("click", "[data-copy]", async (button) => {
  const code = button.closest(".copyable").querySelector("code");
  // Browsers offer the clipboard only over HTTPS and on localhost; elsewhere the selection is ready to copy.
  getSelection().selectAllChildren(code);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(code.textContent);
  const label = button.querySelector("span");
  label.textContent = "Copied";
  setTimeout(() => (label.textContent = "Copy"), COPIED_FOR_MS);
});

on("change", "form[data-autosubmit]", (form) => form.requestSubmit());

on("submit", "form[data-confirm]", (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

on("input", ".slider input", (input) => {
  const output = input.closest(".slider").querySelector("output");
  output.value = input.value + (output.dataset.suffix ?? "");
});

document.addEventListener("click", ({ target }) => closeMenus({ except: target }));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.target.closest("details.menu")?.querySelector("summary").focus();
    closeMenus();
  } else if (event.key === "/" && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("site-search")?.focus();
  }
});

// In a low window the sidebar scrolls, and would hide where one is.
const here = document.querySelector(".sidebar nav [aria-current]");
if (here) {
  const list = here.closest("nav");
  list.scrollTop = here.offsetTop + here.offsetHeight - list.offsetTop - list.clientHeight;
}

// A part that is fetched once is not asked for again, so its spinner would turn for ever.
function failed(element, text) {
  const waiting = element.matches("[hx-trigger=load]") && element.querySelector("[role=status]");
  if (waiting) waiting.textContent = `${text} Reload the page to try again.`;
  toast(text);
}
document.addEventListener("htmx:sendError", ({ target }) =>
  failed(target, "Headroom did not answer. Check that it is running."),
);
document.addEventListener("htmx:responseError", ({ target, detail: { xhr } }) =>
  failed(target, `That did not work: the server answered ${xhr.status} ${xhr.statusText}.`),
);

// The picture's code is fetched by the pages that show one, also where htmx brings it later.
function loadPicture() {
  if (document.querySelector("packing-picture")) import("./packing/picture.js");
}
document.addEventListener("htmx:afterSettle", loadPicture);
loadPicture();
