// Sends files through one of the hidden Streamlit uploaders of loading/picker.py.

const POLL_MS = 50;
const ANSWER_MS = 20_000;
const SLOWEST_BYTES_PER_MS = 50;

const pause = () => new Promise((wake) => setTimeout(wake, POLL_MS));
const findUploader = (name) => document.querySelector(`[class*="st-key-upload-${name}-"]`);

// Returns once the server has taken the files. `check` throws when the upload is no longer wanted.
async function upload(name, files, check) {
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  const deadline = Date.now() + ANSWER_MS + bytes / SLOWEST_BYTES_PER_MS;
  async function waitUntil(isDone) {
    while (!isDone()) {
      if (Date.now() > deadline) throw new Error("The server did not answer. Check the connection to it, and try again.");
      await pause();
      check();
    }
  }

  await waitUntil(() => findUploader(name)?.querySelector("input[type=file]"));
  const uploader = findUploader(name);
  const input = uploader.querySelector("input[type=file]");
  const transfer = new DataTransfer();
  files.forEach((file) => transfer.items.add(file));
  input.files = transfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  try {
    // The server replaces an uploader once it has taken its files.
    await waitUntil(() => {
      if (!input.isConnected) return true;
      if (!uploader.querySelector('[aria-disabled="true"], [data-testid="stFileChip"][aria-invalid="true"]')) return false;
      throw new Error("The upload failed, so nothing has changed. Check the connection to the server, and try again.");
    });
  } finally {
    // Removing a file's chip also stops its upload.
    if (input.isConnected) uploader.querySelectorAll('[data-testid="stFileChip"] button').forEach((button) => button.click());
  }
}
