// Hands what was picked to a hidden Streamlit uploader. Each pick has a number, and a later one ends all earlier ones.

const POLL_MS = 100;

// The picker is mounted anew when the page changes its layout, so what must outlast that is kept on the window.
// `images` maps a pick's number to its image files by path. pictures.js draws them.
const shared = (window.anchorvizPicks ??= { pick: 0, status: {}, images: new Map(), roots: new Set() });

const inUploader = (selector) => Array.from(document.querySelectorAll(`.st-key-intake ${selector}`));
const chipName = (chip) => chip.querySelector('[data-testid="stFileChipName"]').title;

// Removing a file's chip also stops its upload. Gives the chips that are left.
function keepChipsOf(pick) {
  const isOwn = (chip) => chipName(chip).startsWith(`${pick}-`);
  const chips = inUploader('[data-testid="stFileChip"]');
  chips.filter((chip) => !isOwn(chip)).forEach((chip) => chip.querySelector("button").click());
  return chips.filter(isOwn);
}

function setStatus(status) {
  shared.status = status;
  const { text = "", share, failed = false } = status;
  for (const root of shared.roots) {
    const place = root.querySelector(".status");
    place.hidden = !text;
    place.classList.toggle("failed", failed);
    place.querySelector("span").textContent = text;
    place.querySelector("button").textContent = failed ? "Dismiss" : "Cancel";
    const bar = place.querySelector("progress");
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }
}

function endEarlierPicks() {
  shared.pick = Math.max(shared.pick + 1, Date.now());
  keepChipsOf(shared.pick);
  setStatus({});
  return shared.pick;
}

// `report` throws once a later pick has come.
async function upload(files, pick, report) {
  const isOffline = () => inUploader('[aria-disabled="true"]').length > 0;
  const transfer = new DataTransfer();
  files.forEach((file) => transfer.items.add(new File([file], `${pick}-${files.length}-${file.name}`)));
  const megabytes = Math.ceil(files.reduce((sum, file) => sum + file.size, 0) / 1e6);
  report(`Sending ${megabytes.toLocaleString("en")} MB`);
  const [input] = inUploader("input[type=file]");
  input.files = transfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL_MS));
    report(shared.status.text);
    const chips = keepChipsOf(pick);
    if (isOffline() || chips.some((chip) => chip.ariaInvalid === "true")) {
      keepChipsOf(null);
      throw new Error("The upload failed, so nothing has changed. Check the connection to the server, and try again.");
    }
    const isSending = chips.some((chip) => chip.querySelector('[data-testid="stFileChipIconSpinner"]'));
    if (chips.length === files.length && !isSending) return;
  }
}

// `find` takes a function that reports progress, and gives [{path, file}].
async function send(find, data) {
  const pick = endEarlierPicks();
  function report(text, share) {
    if (pick !== shared.pick) throw new Error("A later pick has replaced this one.");
    setStatus({ text, share });
  }
  document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
  try {
    report("Looking at the files");
    const items = await find(report);
    if (!items.length) throw new Error("There are no files in this folder.");
    const files = await pack(items, data, report);
    const images = items.filter(({ path }) => data.images.includes(suffix(path)));
    shared.images.set(pick, new Map(images.map(({ path, file }) => [path, file])));
    await upload(files, pick, report);
    setStatus({});
  } catch (error) {
    shared.images.delete(pick);
    if (pick !== shared.pick) return;
    setStatus({ text: error instanceof DOMException ? `A file cannot be read: ${error.message}` : error.message, failed: true });
  }
}

function listenToThePage(data) {
  // Files may be dropped anywhere, except on another uploader.
  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files") || event.target.closest?.('[data-testid="stFileUploader"]')) return;
    event.preventDefault();
    shared.roots.forEach((root) => root.classList.toggle("over", event.type === "dragover"));
    if (event.type !== "drop") return;
    const entries = Array.from(event.dataTransfer.items, (item) => item.webkitGetAsEntry()).filter(Boolean);
    const files = Array.from(event.dataTransfer.files, (file) => ({ path: file.name, file }));
    send((report) => (entries.length ? walk(entries, data.limits, report) : files), data);
  }
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);

  // An example is a pick too.
  const onClick = (event) => event.target.closest?.('[class*="st-key-example-"] button') && endEarlierPicks();
  document.addEventListener("click", onClick, { capture: true });
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".picker");
  root.classList.toggle("compact", data.compact);
  if (!shared.roots.size) listenToThePage(data);
  shared.roots = new Set([root, ...Array.from(shared.roots).filter((other) => other.isConnected)]);
  setStatus(shared.status);

  for (const pick of shared.images.keys()) {
    if (pick <= data.lastPick && !data.picksInUse.includes(pick)) shared.images.delete(pick);
  }

  root.querySelector(".status button").onclick = endEarlierPicks;
  root.querySelectorAll("[data-opens]").forEach((button) => {
    button.onclick = () => root.querySelector(`#${button.dataset.opens}`).click();
  });
  root.querySelectorAll("input").forEach((input) => {
    input.onchange = () => {
      const items = Array.from(input.files, (file) => ({ path: file.webkitRelativePath || file.name, file }));
      input.value = "";
      send(() => items, data);
    };
  });
}
