// The server hears of a typed value only when the field is left, and a click on a download does just that. So from the
// first key until the server has answered, the page is marked as out of date here, and the result's downloads are off.

const FIELDS = '[data-testid="stSidebar"] :is([data-testid="stNumberInput"], [data-testid="stTextInput"], [data-testid="stTextArea"])';
const ANSWER_MS = 700; // by then the server is running the script, or the value has not changed

export default function () {
  if (window.anchorvizWatchesTyping) return;
  window.anchorvizWatchesTyping = true;
  const marks = document.body.classList;
  let valueBefore;
  let timer;

  function unmarkWhenAnswered() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (document.querySelector('[data-test-script-state="notRunning"]')) marks.remove("av-typing");
      else unmarkWhenAnswered();
    }, ANSWER_MS);
  }

  const onField = {
    focusin: ({ target }) => (valueBefore = target.value),
    input({ target }) {
      clearTimeout(timer);
      marks.toggle("av-typing", target.value !== valueBefore);
    },
    focusout: unmarkWhenAnswered,
    keydown({ key, target, ctrlKey, metaKey }) {
      if (key !== "Enter" || (target.tagName === "TEXTAREA" && !ctrlKey && !metaKey)) return;
      valueBefore = target.value;
      unmarkWhenAnswered();
    },
  };
  const options = { capture: true };
  for (const [type, handle] of Object.entries(onField)) {
    document.addEventListener(type, (event) => event.target.closest?.(FIELDS) && handle(event), options);
  }

  function blockStaleDownload(event) {
    const isDownload = event.target.closest?.('[class*="st-key-download-"]');
    if (isDownload && document.querySelector(".av-typing, .av-stale")) event.stopPropagation();
  }
  document.addEventListener("click", blockStaleDownload, options);
}
