// The images of a picked folder never reach the server. They are read here, from the picker's own files.

function pickedImages(pick) {
  const files = window.anchorvizPicks?.images.get(pick);
  const urls = [];
  return {
    url(path) {
      if (!files?.has(path)) return null;
      urls.push(URL.createObjectURL(files.get(path)));
      return urls.at(-1);
    },
    release: () => urls.forEach((url) => URL.revokeObjectURL(url)),
  };
}

async function whyNotShown(url, [width, height]) {
  if (!url) return "This image cannot be read.";
  const image = Object.assign(new Image(), { src: url });
  try {
    await image.decode();
  } catch {
    return "This browser cannot show the image.";
  }
  const isRotated = (image.naturalWidth - image.naturalHeight) * (width - height) < 0;
  return isRotated ? "The image is rotated against its labels, so it is not shown." : "";
}
