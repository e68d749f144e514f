// The summary's picture. Its HTML comes from report/pictures/objects.py, which escapes the user's text.

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".objects");
  root.innerHTML = data.html;
  const picked = pickedImages(data.pick);
  root.querySelectorAll("image:not([href])").forEach(async (image) => {
    const url = picked.url(image.dataset.file);
    const size = ["width", "height"].map((side) => Number(image.getAttribute(side)));
    if (!(await whyNotShown(url, size))) image.setAttribute("href", url);
  });
  return picked.release;
}
