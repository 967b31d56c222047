// Sorting, filtering and cues for scrolling. The page is complete without them.
const nameOf = (cell) => (cell.querySelector("summary") ?? cell).textContent;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, i) => {
    if (heading.classList.contains("chart")) return;
    const numeric = heading.classList.contains("number");
    if (numeric && !body.querySelector(`td:nth-child(${i + 1})[data-v]`)) return;
    const button = element("button", { title: numeric ? "Sort, worst or most first" : "Sort" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const other = { ascending: "descending", descending: "ascending" };
      const order = other[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
      const sign = order === "ascending" ? 1 : -1;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", order);
      const compare = (a, b) => {
        if (!numeric) return sign * collator.compare(nameOf(a), nameOf(b));
        const lacking = !("v" in a.dataset) - !("v" in b.dataset); // undefined values go last
        return lacking || sign * (a.dataset.v - b.dataset.v) || 0;
      };
      const rows = [...body.rows].sort((a, b) => compare(a.cells[i], b.cells[i]));
      body.replaceChildren();
      for (const row of rows) body.append(row);
      table.parentElement.scrollTop = 0;
    });
  });
}

for (const table of document.querySelectorAll("table.filterable")) {
  const box = element("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name" });
  const tally = element("output");
  const line = element("p", { className: "filter" });
  line.append(box, tally);
  table.parentElement.before(line);
  table.parentElement.classList.add("long");
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    const rows = [...table.tBodies[0].rows];
    const names = (row) => [row.cells[0], ...row.querySelectorAll("td.text:nth-child(2)")].map(nameOf);
    for (const row of rows) row.hidden = !names(row).some((name) => name.toLowerCase().includes(wanted));
    const shown = rows.filter((row) => !row.hidden).length;
    const [some, all] = [shown, rows.length].map((count) => count.toLocaleString("en"));
    tally.value = !wanted ? "" : shown ? `${some} of ${all}` : "No match";
    table.parentElement.scrollTop = 0;
  });
}

// A box that scrolls takes the keyboard's focus, and says when columns are out of sight.
for (const box of document.querySelectorAll(".scroll")) {
  const cue = element("p", { className: "cue", textContent: "Scroll sideways for more columns →", hidden: true });
  box.prepend(cue);
  new ResizeObserver(() => {
    cue.hidden = box.scrollWidth <= box.clientWidth + 1;
    if (cue.hidden && box.scrollHeight <= box.clientHeight + 1) return box.removeAttribute("tabindex");
    Object.assign(box, { tabIndex: 0, role: "group", ariaLabel: "A table that scrolls" });
  }).observe(box);
}
