"use strict";

const byId = (id) => document.getElementById(id);
const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("thead th")];
const pickers = [...document.querySelectorAll("[data-group]")];
const dialog = document.querySelector("dialog");
const search = byId("search");
const collator = new Intl.Collator("en", { numeric: true });
const rows = [...body.rows].map((element) => ({ element, groups: element.dataset.groups.split(" ") }));
let picked = null;

const detailsOf = (element) => element.querySelector("template").content;

const cellText = (row) => (row.cellText ??= row.element.textContent.toLowerCase());
const detailText = (row) => (row.detailText ??= detailsOf(row.element).textContent.toLowerCase());

// Details count only for a word that the table lacks, or "gpu" would find every Node, by its label gpu=false.
function matcher(word) {
  const text = rows.some((row) => cellText(row).includes(word)) ? cellText : detailText;
  return (row) => text(row).includes(word);
}

function filter() {
  const matchers = search.value.toLowerCase().split(/\s+/).filter(Boolean).map(matcher);
  let shown = 0;
  for (const row of rows) {
    const inGroup = !picked || row.groups.includes(picked.dataset.group);
    row.element.hidden = !(inGroup && matchers.every((matches) => matches(row)));
    if (!row.element.hidden) shown += 1;
  }
  byId("shown").textContent = shown === rows.length ? `${shown}` : `${shown} of ${rows.length}`;
  byId("nothing").hidden = shown > 0;
}

function pick(picker) {
  picked = picker === picked ? null : picker;
  for (const each of pickers) each.setAttribute("aria-pressed", each === picked);
  const clear = byId("clear");
  clear.hidden = !picked;
  if (picked) {
    clear.textContent = picked.dataset.title;
    clear.setAttribute("aria-label", `Clear the filter ${picked.dataset.title}`);
    search.value = ""; // The table must show as many machines as the button promised.
  }
  filter();
  if (picked) byId("machines").scrollIntoView({ block: "nearest" });
}

function sortBy(header) {
  const descending = header.getAttribute("aria-sort") === "ascending";
  for (const each of headers) each.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const keyed = rows.map(({ element }) => {
    const cell = element.cells[header.cellIndex];
    return { element, key: cell.dataset.sort ?? cell.textContent };
  });
  keyed.sort((a, b) => collator.compare(a.key, b.key) * (descending ? -1 : 1));
  body.replaceChildren(); // Moving rows one by one within a large table is far slower.
  body.append(...keyed.map(({ element }) => element));
}

for (const picker of pickers) picker.addEventListener("click", () => pick(picker));
for (const header of headers) header.addEventListener("click", () => sortBy(header));
search.addEventListener("input", filter);
byId("clear").addEventListener("click", () => {
  pick(null);
  search.focus();
});

body.addEventListener("click", ({ target }) => {
  if (!target.closest("th button, .more")) return;
  byId("machine").replaceChildren(detailsOf(target.closest("tr")).cloneNode(true));
  dialog.showModal();
});

// The dialog has no padding, so a click on the element itself is one on its backdrop.
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || dialog.open) return;
  event.preventDefault();
  search.focus();
});

search.hidden = false;
filter();
