// The stories on the page, and the address that says which is open and at what.
const readers = [...document.querySelectorAll("article")].map((article, place) => new Reader(article, place + 1));

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1)), reader = readers[(fields.get("story") ?? 1) - 1];
  reader?.restore(fields);
  if (readers.length > 1) (fields.has("story") && reader ? reader.article : document.body).scrollIntoView();
}

for (const anchor of document.querySelectorAll(".place a, .overview a")) {
  anchor.onclick = (click) => {
    click.preventDefault();
    const reader = readers[anchor.hash.match(/\d+/)[0] - 1];
    reader.article.scrollIntoView();
    reader.go({}, { focus: true });
  };
}
addEventListener("keydown", (press) => {
  const inView = (reader) => reader.article.getBoundingClientRect().bottom > innerHeight / 2;
  const reader = readers.find((one) => one.article.contains(press.target)) ?? readers.find(inView);
  if (reader) onKey(reader, press);
});
addEventListener("beforeunload", (leaving) => {
  if (readers.some((reader) => !reader.edits.isSaved)) leaving.preventDefault();
});
// The same file may be open twice.
addEventListener("storage", ({ key }) => {
  for (const reader of readers.filter((one) => one.edits.key === key)) {
    reader.edits.load();
    reader.edited();
  }
});
history.scrollRestoration = "manual";
addEventListener("popstate", followAddress);
if (location.hash) followAddress();
