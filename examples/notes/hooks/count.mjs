import { readNotes } from '../server/tools.mjs';

// At the start of a session, both hosts give the model what a hook prints.
console.log(`Saved notes: ${readNotes().length}.`);
