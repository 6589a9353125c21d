// Asks before something is done. Unlike the browser's own dialogs, it does not stop the page.

import { byId, setText, show } from "./dom.js";

const dialog = byId("question");
const { answer } = dialog.querySelector("form").elements;

// Gives the typed text if `text` is given, or else true. It gives false for Cancel.
export function ask(question, action, text = null, isRisky = false) {
  setText(byId("question-text"), question);
  setText(dialog.querySelector("button"), action);
  answer.value = text ?? "";
  answer.disabled = text === null;
  show(answer, text !== null);
  dialog.returnValue = "";
  dialog.showModal();
  answer.select();
  if (isRisky) dialog.querySelector("[formnovalidate]").focus(); // so that a second Enter is no yes
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" && (text === null || answer.value));
  });
}
