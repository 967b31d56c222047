// Sorting and filtering. The page is complete without them.
for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  headings.forEach((heading, i) => {
    if (heading.classList.contains("chart") || !heading.textContent.trim()) return;
    const numeric = heading.classList.contains("number");
    if (numeric && !body.querySelector(`td:nth-child(${i + 1})[data-v]`)) return;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const compare = (a, b) => {
        if (!numeric) return sign * collator.compare(a.textContent, b.textContent);
        const lacking = !("v" in a.dataset) - !("v" in b.dataset); // undefined values go last
        return lacking || sign * (a.dataset.v - b.dataset.v) || 0;
      };
      for (const row of [...body.rows].sort((a, b) => compare(a.cells[i], b.cells[i]))) body.append(row);
    });
  });
}
for (const table of document.querySelectorAll("table.filterable")) {
  const box = document.createElement("input");
  box.type = "search";
  box.placeholder = box.ariaLabel = "Filter by name";
  table.parentElement.before(box);
  table.parentElement.classList.add("long");
  box.addEventListener("input", () => {
    const wanted = box.value.toLowerCase();
    for (const row of table.tBodies[0].rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  });
}
