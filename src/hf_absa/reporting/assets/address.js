// The address holds every filter and setting, so that Back, reload and a shared link all show the same page.
// Controls and links only change the address, and the page is drawn from it.

function followAddress(controls, defaults) {
  settings = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    const value = settings.get(control.id) ?? defaults.get(control.id);
    if (control.value !== value) control.value = value;
    // The address may name what this page lacks, such as a group of an earlier report.
    if (control.selectedIndex < 0) control.value = defaults.get(control.id);
    settings.set(control.id, control.value);
  }
  if (byId("trend")) drawTrend();
  if (byId("breakdown")) drawBreakdown();
  filterComments();
}

function setUpAddress() {
  const controls = [...document.querySelectorAll("select, input")];
  const defaults = new Map(controls.map((control) => [control.id, control.value]));
  const follow = () => followAddress(controls, defaults);
  const showComments = () => byId("examples").scrollIntoView();

  function go(changes, isSameStep = false) {
    const entries = Object.entries({ ...Object.fromEntries(settings), ...changes });
    const address = `#${new URLSearchParams(entries.filter(([key, value]) => value !== (defaults.get(key) ?? "")))}`;
    if (address !== (location.hash || "#")) history[isSameStep ? "replaceState" : "pushState"](null, "", address);
    follow();
  }

  addEventListener("input", ({ target }) => {
    // A theme lies within one aspect and polarity, and a search is one step back, not one for each letter.
    const theme = ["aspect", "polarity"].includes(target.id) ? "" : chosen("theme");
    go({ [target.id]: target.value, theme }, target.id === "search" && Boolean(chosen("search") && target.value));
  });
  addEventListener("click", (event) => {
    const href = event.target.closest("a")?.getAttribute("href");
    if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const filters = new URLSearchParams(href.slice(1));
    go(Object.fromEntries(FILTERS.map((key) => [key, filters.get(key) ?? ""])));
    showComments();
  });
  addEventListener("popstate", follow);
  addEventListener("pageshow", follow);
  follow();
  if (isFiltered() && performance.getEntriesByType("navigation")[0]?.type === "navigate") showComments();
}

if (byId("examples")) {
  setUpComments();
  setUpAddress();
}
