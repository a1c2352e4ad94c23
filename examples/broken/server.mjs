import { readFileSync } from 'node:fs';

// On its author's machine this file is in the working folder. It is not part of the plugin.
const cities = JSON.parse(readFileSync('cities.json', 'utf8'));

console.error(`weather: ${cities.length} cities`);
