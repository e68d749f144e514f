// A table with a button on each row. Every text is set as text.

const LONG_TEXT = 20;

export default function ({ parentElement, data, setTriggerValue }) {
  function cell(tag, text, column) {
    const made = document.createElement(tag);
    made.textContent = text;
    made.classList.toggle("number", Boolean(column?.isNumber));
    made.classList.toggle("long", text.length > LONG_TEXT);
    return made;
  }

  const head = document.createElement("tr");
  head.append(cell("th", ""));
  for (const column of data.columns) {
    const title = head.appendChild(cell("th", column.title, column));
    if (column.meaning) title.title = column.meaning;
  }

  const rows = data.rows.map(({ cells, action }) => {
    const row = document.createElement("tr");
    row.classList.toggle("marked", action.is_marked);
    row.classList.toggle("in-use", action.is_in_use);
    const first = row.appendChild(cell("td", action.is_in_use ? action.label : ""));
    if (!action.is_in_use) {
      const button = first.appendChild(document.createElement("button"));
      button.textContent = action.label;
      button.disabled = Boolean(action.why_not);
      button.title = action.why_not;
      button.onclick = () => setTriggerValue("pressed", action.value);
    }
    row.append(...cells.map((text, i) => cell("td", text, data.columns[i])));
    return row;
  });

  parentElement.querySelector("table").ariaLabel = data.name;
  parentElement.querySelector("thead").replaceChildren(head);
  parentElement.querySelector("tbody").replaceChildren(...rows);
}
