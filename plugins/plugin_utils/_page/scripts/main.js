// Every action changes the view, and the page follows the view.

let view = { q: "", pick: [], sort: "", machine: "" };

function show(next, all = false) {
  const changed = (...names) => all || names.some((name) => String(next[name]) !== String(view[name]));
  if (changed("q", "pick")) showFilter(next);
  if (changed("sort") && (next.sort || !all)) sortRows(next.sort);
  if (changed("machine")) showMachine(next.machine);
  view = next;
}

// A `step` is one that Back takes back.
function go(changes, step = false) {
  show({ ...view, ...changes });
  history[step ? "pushState" : "replaceState"]({ opened: step && Boolean(view.machine) }, "", addressOf(view));
}

function goToRows() {
  byId("machines").scrollIntoView();
  (firstShownLink() ?? search).focus({ preventScroll: true });
}

function closeMachine() {
  if (history.state?.opened) history.back();
  else go({ machine: "" });
}

function clearFilter() {
  go({ q: "", pick: [] }, true);
  search.focus();
}

function toggle(picker) {
  const name = picker.dataset.pick;
  const adds = !view.pick.includes(name);
  const isChip = picker.matches(".chip");
  go({ pick: adds ? [...view.pick, name] : view.pick.filter((each) => each !== name) }, true);
  if (adds && !isChip) goToRows();
  else if (!picker.isConnected) search.focus();
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  // A page served over plain HTTP has no clipboard, and a browser may refuse it.
  const copied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
}

const ACTIONS = {
  "[data-pick]": toggle,
  "[data-query]": ({ dataset }) => go({ q: dataset.query }),
  "[data-column]": ({ dataset, ariaSort }) => go({ sort: (ariaSort === "ascending" ? "-" : "") + dataset.column }),
  "a[href^='#machine=']": ({ hash }) => go({ machine: new URLSearchParams(hash.slice(1)).get("machine") }, true),
  "a[href='#machines']": goToRows,
  ".more": (more) => linkOf(more.closest("tr")).click(),
  ".copy": copy,
  "#clear": clearFilter,
  "#print": () => print(),
  "#close": closeMachine,
};

document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  // The dialog has no padding, so a click on the element itself is one on its backdrop, or ends a selection there.
  if (event.target === dialog && getSelection().isCollapsed) return closeMachine();
  const selector = Object.keys(ACTIONS).find((each) => event.target.closest(each));
  if (!selector) return;
  event.preventDefault();
  ACTIONS[selector](event.target.closest(selector));
});

// Escape closes the dialog by itself, and the address has to follow.
dialog.addEventListener("close", () => view.machine && !dialog.open && closeMachine());
search.addEventListener("input", () => go({ q: search.value }));
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  goToRows();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || dialog.open) return;
  event.preventDefault();
  byId("machines").scrollIntoView();
  search.focus();
  search.select();
});
addEventListener("popstate", () => show(viewInAddress()));

document.body.classList.add("scripted");
for (const picker of pickers) picker.disabled = !byName.has(picker.dataset.pick);
const linked = viewInAddress();
if (linked.q || linked.pick.length || linked.sort) addEventListener("load", () => byId("machines").scrollIntoView());
show(linked, true);
