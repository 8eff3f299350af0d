// The machines' data, as index.py lays it out.

const data = JSON.parse(document.getElementById("data").textContent);
const fields = new Map(Object.entries(data.fields));
const entries = data.entries.map(([field, value, plain]) => ({ field, value, plain, hosts: [] }));
for (const [host, numbers] of data.hosts) for (const number of numbers) entries[number].hosts.push(host);

const hosts = data.hosts.map(([host]) => host);
const byName = new Map(entries.map((entry) => [`${entry.field}:${entry.value}`, entry]));
const withoutNode = new Set(byName.get("is:no-node")?.hosts);
const plainEntries = entries.filter((entry) => entry.plain);
const entriesOf = (names) => entries.filter((entry) => names.includes(entry.field));

// For each label's key, its entries by value.
const labels = new Map();
for (const entry of entriesOf(["label"])) {
  const [key, value] = entry.value.split("=");
  labels.set(key, (labels.get(key) ?? new Map()).set(value, entry));
}

// `bmc` stands for bmc.model, bmc.firmware and so on, and `cores` for cpu.cores. Whoever has a serial number in hand
// may not know whether it is a server's or a part's.
function fieldsNamed(name) {
  const wanted = name.toLowerCase().replace(/^hardware\./, "");
  if (fields.has(wanted) && wanted !== "serial") return [wanted];
  return [...fields.keys()].filter((each) => each.split(".").includes(wanted) || each.startsWith(`${wanted}_`));
}
