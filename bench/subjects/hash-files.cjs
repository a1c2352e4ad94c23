const { createHash } = require('node:crypto');
const { readdirSync, readFileSync } = require('node:fs');

let files = 0;
let bytes = 0;
(function walk(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) {
      if (entry.name !== '.git') walk(path);
    } else if (entry.isFile()) {
      const content = readFileSync(path);
      createHash('sha256').update(content).digest();
      files++;
      bytes += content.length;
    }
  }
})(process.argv[2]);
console.log(`${files} files, ${Math.round(bytes / 1e6)} MB`);
