// Shows the machines that a view keeps, in its order, each with what matched.

const byId = (id) => document.getElementById(id);
const body = document.querySelector("#machines tbody");
const headers = [...document.querySelectorAll("#machines thead th")];
const rows = new Map([...body.rows].map((row) => [row.dataset.host, row]));
const linkOf = (row) => row.cells[0].firstElementChild;
const collator = new Intl.Collator("en", { numeric: true });
const MATCHES_SHOWN = 3;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function marked(value, pattern) {
  const match = pattern?.exec(value) ?? { index: 0, 0: value };
  return [value.slice(0, match.index), element("mark", {}, match[0]), value.slice(match.index + match[0].length)];
}

// Marks a match where the row shows it at every width, and lists the others above the remarks.
function showMatches(row, matches) {
  const places = [linkOf(row), ...row.querySelectorAll(".remarks > li:nth-child(-n + 3)")];
  const item = (label, ...value) => element("li", {}, element("span", {}, label), " ", ...value);
  const items = [];
  for (const { own, pattern } of matches) {
    // A label such as kubernetes.io/hostname only repeats a name that matched.
    const named = own.filter(({ field }) => field === "name");
    const unseen = (named.length ? named : own).filter(({ value }) => {
      const place = places.find((each) => each.textContent === value && !each.querySelector("mark"));
      place?.replaceChildren(...marked(value, pattern));
      return !place;
    });
    for (const { field, value } of unseen.slice(0, MATCHES_SHOWN)) items.push(item(field, ...marked(value, pattern)));
    if (unseen.length > MATCHES_SHOWN) items.push(item(`and ${unseen.length - MATCHES_SHOWN} more`));
  }
  const list = element("ul", { className: "matches", ariaLabel: "Matched" }, ...items);
  if (items.length) row.lastElementChild.prepend(list);
}

function foundByHost(term) {
  const found = new Map(hosts.map((host) => [host, []]));
  for (const entry of new Set(term.found)) for (const host of entry.hosts) found.get(host).push(entry);
  return found;
}

function showRows(terms, kept) {
  const shown = new Set(kept);
  for (const [host, row] of rows) row.hidden = !shown.has(host);
  for (const list of body.querySelectorAll(".matches")) list.remove();
  for (const { parentNode } of body.querySelectorAll("mark")) parentNode.replaceChildren(parentNode.textContent);
  const found = terms.map(foundByHost);
  const matchesOf = (host) => terms.map(({ pattern }, place) => ({ pattern, own: found[place].get(host) }));
  for (const host of kept) showMatches(rows.get(host), matchesOf(host));
}

// `sort` is a column's name, with a minus for descending. Without one, the most urgent come first.
function sortRows(sort) {
  const header = headers.find((each) => each.dataset.column === sort.replace(/^-/, "")) ?? headers.at(-1);
  const descending = sort === `-${header.dataset.column}`;
  for (const each of headers) each.ariaSort = each !== header ? null : descending ? "descending" : "ascending";
  const keyed = [...rows.values()].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: cell.dataset.sort ?? cell.textContent };
  });
  keyed.sort((a, b) => collator.compare(a.key, b.key) * (descending ? -1 : 1));
  body.replaceChildren(); // Moving rows one by one within a large table is far slower.
  body.append(...keyed.map(({ row }) => row));
}

const firstShownLink = () => body.querySelector("tr:not([hidden]) a");
