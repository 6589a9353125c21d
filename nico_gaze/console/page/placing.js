// Asks where something is: by a click in the picture or on the table, or by typing.

import { byId, onSubmit, setText } from "./dom.js";

const dialog = byId("placing");
const form = dialog.querySelector("form");
let request = null;

export const isPlacing = () => request !== null;

// `atPoint` gets metres on the table, and `atSpot` shares of the picture. Each gives whether it was done.
export function askForPlace(text, atPoint, atSpot = null) {
  request = { atPoint, atSpot };
  setText(byId("placing-text"), text);
  form.reset();
  document.body.dataset.placing = [atPoint && "table", atSpot && "picture"].join(" ");
  dialog.show();
  scrollTo(0, 0);
}

export function cancelPlacing() {
  request = null;
  delete document.body.dataset.placing;
  dialog.close();
}

async function place(way, where) {
  const asked = request;
  if (!asked[way] || asked.isBusy) return;
  asked.isBusy = true;
  const isDone = await asked[way](where);
  asked.isBusy = false;
  if (isDone && request === asked) cancelPlacing();
}

export const placeAtPoint = (point) => place("atPoint", point);
export const placeAtSpot = (spot) => place("atSpot", spot);

onSubmit(form, ({ x, y }) => placeAtPoint([x.valueAsNumber / 100, y.valueAsNumber / 100]));
form.elements.cancel.onclick = cancelPlacing;
addEventListener("keydown", (event) => event.key === "Escape" && cancelPlacing());
