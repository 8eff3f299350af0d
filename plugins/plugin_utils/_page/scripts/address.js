// The view, kept in the address: #q=iLO+5&pick=pool:data&sort=-pods&machine=worker1

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const text = (name) => given.get(name) ?? "";
  return { q: text("q"), pick: [...new Set(given.getAll("pick"))], sort: text("sort"), machine: text("machine") };
}

function addressOf(view) {
  const pairs = Object.entries(view)
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => value);
  return `#${new URLSearchParams(pairs)}`.replace(/%3A|%2F/g, decodeURIComponent);
}
