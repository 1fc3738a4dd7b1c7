// Elements are only ever built here, from strings that stay text. Nothing is parsed as markup.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

const placeText = ({ file, line }) => [file, line].filter(Boolean).join(":");

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
