// An image's width and height from its header, with the EXIF orientation applied: labels/files/images.py, in the browser.

const HEAD_BYTES = 16384;

// read(offset, length) gives a DataView, and goes to the disk only for what lies past the bytes read last.
function reader(file, head) {
  let start = 0;
  let bytes = head;
  return async (offset, length) => {
    if (offset < start || offset + length > start + bytes.byteLength) {
      start = offset;
      bytes = new Uint8Array(await file.slice(offset, offset + Math.max(length, HEAD_BYTES)).arrayBuffer());
    }
    return new DataView(bytes.buffer, bytes.byteOffset + offset - start, Math.min(length, start + bytes.byteLength - offset));
  };
}

const letters = (view, at, count) => String.fromCharCode(...Array.from({ length: count }, (_, i) => view.getUint8(at + i)));
const turned = (size, orientation) => (orientation >= 5 && orientation <= 8 ? [size[1], size[0]] : size);

// The numeric tags of the first directory of a TIFF structure, which is also what EXIF is.
async function tiffTags(read, base) {
  const header = await read(base, 16);
  const little = header.getUint8(0) === 0x49;
  const big = header.getUint16(2, little) === 43;
  const directory = base + (big ? Number(header.getBigUint64(8, little)) : header.getUint32(4, little));
  const counted = await read(directory, 8);
  const count = Math.min(big ? Number(counted.getBigUint64(0, little)) : counted.getUint16(0, little), 512);
  const [first, length, value] = big ? [8, 20, 12] : [2, 12, 8];
  const entries = await read(directory + first, count * length);
  const tags = {};
  for (let at = 0; at < count * length; at += length) {
    const short = entries.getUint16(at + 2, little) === 3;
    tags[entries.getUint16(at, little)] = short ? entries.getUint16(at + value, little) : entries.getUint32(at + value, little);
  }
  return tags;
}

async function exifOrientation(read, offset) {
  try {
    const prefixed = letters(await read(offset, 4), 0, 4) === "Exif";
    return (await tiffTags(read, offset + (prefixed ? 6 : 0)))[274];
  } catch {
    return undefined;
  }
}

async function jpeg(read) {
  let orientation;
  for (let offset = 2; ; ) {
    const segment = await read(offset, 10);
    const marker = segment.getUint8(1);
    if (segment.getUint8(0) !== 0xff || marker === 0xff || marker === 0) {
      if (++offset > 1 << 24) return null;
      continue;
    }
    if (marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker)) {
      return turned([segment.getUint16(7), segment.getUint16(5)], orientation);
    }
    if (marker === 0xe1 && letters(segment, 4, 4) === "Exif") orientation ??= await exifOrientation(read, offset + 4);
    offset += 2 + segment.getUint16(2);
  }
}

async function png(read) {
  const header = await read(16, 8);
  const size = [header.getUint32(0), header.getUint32(4)];
  for (let offset = 8; ; ) {
    const chunk = await read(offset, 8);
    const name = letters(chunk, 4, 4);
    if (name === "eXIf") return turned(size, await exifOrientation(read, offset + 8));
    if (name === "IDAT" || name === "IEND") return size;
    offset += 12 + chunk.getUint32(0);
  }
}

async function webp(read) {
  const header = await read(0, 30);
  const kind = letters(header, 12, 4);
  if (kind === "VP8 ") return [header.getUint16(26, true) & 0x3fff, header.getUint16(28, true) & 0x3fff];
  if (kind === "VP8L") return [0, 14].map((shift) => ((header.getUint32(21, true) >> shift) & 0x3fff) + 1);
  const size = [23, 26].map((at) => (header.getUint32(at, true) >>> 8) + 1);
  for (let offset = 12; header.getUint8(20) & 8; ) {
    const chunk = await read(offset, 8);
    if (letters(chunk, 0, 4) === "EXIF") return turned(size, await exifOrientation(read, offset + 8));
    offset += 8 + 2 * Math.ceil(chunk.getUint32(4, true) / 2);
  }
  return size;
}

// [width, height], or null if the file is no image. `head` is its first HEAD_BYTES.
async function imageSize(file, head) {
  const read = reader(file, head);
  try {
    const start = await read(0, 26);
    const magic = letters(start, 0, 4);
    if (magic.startsWith("\xff\xd8")) return await jpeg(read);
    if (magic === "\x89PNG") return await png(read);
    if (magic === "RIFF") return await webp(read);
    if (magic === "GIF8") return [start.getUint16(6, true), start.getUint16(8, true)];
    if (magic.startsWith("BM") && start.getUint32(14, true) > 12) return [start.getInt32(18, true), Math.abs(start.getInt32(22, true))];
    if (magic.startsWith("II") || magic.startsWith("MM")) {
      const tags = await tiffTags(read, 0);
      return tags[256] && tags[257] ? turned([tags[256], tags[257]], tags[274]) : null;
    }
    const bitmap = await createImageBitmap(file);
    const size = [bitmap.width, bitmap.height];
    bitmap.close();
    return size;
  } catch {
    return null;
  }
}
