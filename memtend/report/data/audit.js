"use strict";
// Filters the queue. Without it the page still shows every task.
const PAGE = 50;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const menus = [...form.querySelectorAll("select")];
const tasks = [...document.querySelectorAll(".task")].map((row) => ({ row, text: row.textContent.toLowerCase() }));
const figure = (number) => number.toLocaleString("en-US");

function show(limit = PAGE) {
  const words = form.elements.words.value.toLowerCase().split(/\s+/);
  let matches = 0;
  for (const { row, text } of tasks) {
    const fits =
      menus.every((menu) => !menu.value || row.dataset[menu.name] === menu.value) &&
      words.every((word) => text.includes(word));
    row.hidden = !fits || ++matches > limit;
  }
  const total = `${figure(tasks.length)} ${tasks.length === 1 ? "task" : "tasks"}`;
  document.getElementById("tally").textContent = matches < tasks.length ? `${figure(matches)} of ${total}` : total;
  document.getElementById("no-match").hidden = matches > 0;
  more.hidden = matches <= limit;
  more.textContent = `Show all ${figure(matches)}`;
}

function filterBy(rule) {
  for (const field of [form.elements.words, ...menus]) field.value = field.name === "rule" ? rule : "";
  show();
}

form.addEventListener("input", () => show());
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => filterBy(""));
more.addEventListener("click", () => show(Infinity));
addEventListener("beforeprint", () => show(Infinity));
for (const link of document.querySelectorAll("#rules a")) {
  link.addEventListener("click", () => filterBy(link.dataset.rule));
}
form.hidden = false;
show();
