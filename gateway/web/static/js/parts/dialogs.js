// Dialogs, forms and passing messages.

import { Problem } from "../core/api.js";
import { clone, h, say } from "../core/dom.js";

export function toast(text, tone = "") {
  const element = h(`p.${tone}`, text);
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), tone ? 9000 : 3500);
}

const controls = (form) => [...form.querySelectorAll("[name]")].filter((it) => !it.matches(":disabled"));

/** By name: a checkbox is a boolean, an entity picker is `{type, id}` or null, and the rest are strings. */
export function valuesOf(form) {
  const value = (control) => (control.type === "checkbox" ? control.checked : control.value);
  return Object.fromEntries(controls(form).map((control) => [control.getAttribute("name"), value(control)]));
}

export function setValues(form, values) {
  for (const control of controls(form)) {
    const value = values[control.getAttribute("name")];
    if (value != null) control[control.type === "checkbox" ? "checked" : "value"] = value;
  }
}

/** Runs `send` with the form's values, once at a time. A refusal is shown in the form, which keeps what was typed. */
export function onSubmit({ form, submit, problem }, send) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaBusy) return;
    submit.ariaBusy = "true";
    say(problem, "");
    try {
      await send(valuesOf(form), event.submitter);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      say(problem, error.message);
    } finally {
      submit.ariaBusy = null;
    }
  };
}

/** Opens a dialog's template. Resolves to what `send` gave (true if nothing), or to null if it was cancelled. */
export function ask(id, { values = {}, prepare, send } = {}) {
  const view = clone(id);
  document.body.append(view.root);
  setValues(view.form, values);
  prepare?.(view);
  view.root.showModal();
  return new Promise((resolve) => {
    let result = null;
    view.cancel?.addEventListener("click", () => view.root.close());
    view.root.onclose = () => {
      view.root.remove();
      resolve(result);
    };
    onSubmit(view, async (given) => {
      result = (await send?.(given, view)) ?? true;
      view.root.close();
    });
  });
}

export function confirm({ title, text, action, danger = false, send }) {
  return ask("confirm", {
    send,
    prepare(view) {
      view.heading.textContent = title;
      view.text.textContent = text;
      view.submit.textContent = action;
      view.submit.className = danger ? "danger" : "primary";
    },
  });
}

/** A click handler that ignores further clicks until it has finished. */
export function once(action) {
  return async ({ currentTarget: button }) => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await action();
    } finally {
      button.ariaBusy = null;
    }
  };
}
