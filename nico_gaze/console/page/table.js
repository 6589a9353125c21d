// The table from above, as the robot would draw it: x up the page, and y to the left.

import { byId, shape, show } from "./dom.js";
import { Drawing, pointOf } from "./drawing.js";
import { isPlacing, placeAtPoint } from "./placing.js";

const MARGIN = 4; // centimetres
const BEYOND = 42; // of the table's far edge, where people sit

const svg = byId("table-marks");
const onPage = ([x, y]) => [-y, -x];

function boxOf({ centre, size, seat }) {
  const [left, top] = onPage([centre[0] + size[0] / 2, centre[1] + size[1] / 2]);
  const corners = [[left, top - BEYOND], [left + size[1], top + size[0]]];
  if (seat) corners.push(onPage(seat.centre));
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const [x, y] = [Math.min(...xs) - MARGIN, Math.min(...ys) - MARGIN];
  return [x, y, Math.max(...xs) + MARGIN - x, Math.max(...ys) + MARGIN - y];
}

export function showTable(state) {
  const table = state?.table;
  show(svg, table);
  show(byId("no-table"), state && !table);
  if (!table || byId("table").hidden) return;

  const drawing = new Drawing(svg, boxOf(table), onPage);
  const [x, y] = onPage([table.centre[0] + table.size[0] / 2, table.centre[1] + table.size[1] / 2]);
  drawing.shapes.push(shape("rect", { x, y, width: table.size[1], height: table.size[0], class: "top" }));
  if (table.seat) drawing.ring(table.seat.centre, table.seat.radius, "seat");
  drawing.objects(table.robot ? [...table.objects, table.robot] : table.objects);
  drawing.people(table, state.people);
  drawing.hands(table.hands);
  if (table.seat) drawing.label("seat", table.seat.centre, table.seat.radius, "seat");
  drawing.finish();
}

svg.addEventListener("click", (event) => {
  const [x, y] = pointOf(event, svg);
  if (isPlacing()) placeAtPoint([-y / 100, -x / 100]);
});
