"use strict";
// What the other scripts share. Users' text reaches the page only through `element`, as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const colours = new Map(data.colours);
const number = (count) => count.toLocaleString("en");
const counted = (count) => `${number(count)} comment${count === 1 ? "" : "s"}`;

// The filters and the charts' settings, as address.js last read them from the address.
let settings = new URLSearchParams();
const chosen = (key) => settings.get(key) ?? "";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A link to the comments that match these filters.
function link(filters, className, ...children) {
  const href = `#${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
  return Object.assign(element("a", className, ...children), { href });
}

const groupName = (column, group) => `${column.name}: ${group.name}`;
