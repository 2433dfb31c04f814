// The embedded data. Its tables are a list per column.

const data = JSON.parse(document.getElementById("data").textContent);
const { run, totals, limits } = data;

function rowsOf(columns) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, row) => {
    const record = {};
    for (const name of names) record[name] = columns[name][row];
    return record;
  });
}
