// One machine, on the screen and as a ticket on paper.

const dialog = document.querySelector("dialog");
const sheet = byId("machine");
const pageTitle = document.title;
const TICKET_HEIGHT = (240 / 25.4) * 96; // What A4 and Letter both leave between their margins.
const SMALLEST_LEGIBLE = 55; // Percent

// A link has the inventory's name, which is unique, but people also know a machine by its Node's.
const rowNamed = (name) => rows.get(name) ?? rows.get(byName.get(`name:${name}`)?.hosts[0]);

function showMachine(name) {
  const row = rowNamed(name);
  document.title = row ? `${linkOf(row).textContent} · ${pageTitle}` : pageTitle;
  document.documentElement.style.setProperty("--title", JSON.stringify(document.title));
  if (!name) return dialog.close();
  sheet.replaceChildren((row?.querySelector("template") ?? byId("gone")).content.cloneNode(true));
  if (!row) byId("machine-title").textContent = name;
  dialog.showModal();
  dialog.scrollTop = 0;
  byId("machine-title").focus();
}

// However many parts have failed, the ticket shrinks to one sheet for as long as it can be read.
addEventListener("beforeprint", () => {
  dialog.classList.add("ticket");
  const overflows = () => dialog.offsetHeight > TICKET_HEIGHT;
  dialog.classList.toggle("crowded", overflows());
  for (let percent = 95; percent >= SMALLEST_LEGIBLE && overflows(); percent -= 5) sheet.style.zoom = `${percent}%`;
});
addEventListener("afterprint", () => {
  dialog.classList.remove("ticket", "crowded");
  sheet.style.zoom = "";
});
