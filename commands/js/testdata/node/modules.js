const fs = require('fs');
fs.mkdirSync('node_modules/pkg', { recursive: true });
fs.writeFileSync('node_modules/pkg/package.json', '{"main": "lib.js"}');
fs.writeFileSync('node_modules/pkg/lib.js', 'exports.name = require("path").basename(__filename);');
fs.writeFileSync('data.json', '\ufeff{"n": 1}');
fs.writeFileSync('one.js', '#!/usr/bin/env node\nexports.early = 1; exports.other = require("./two").seen;');
fs.writeFileSync('two.js', 'exports.seen = Object.keys(require("./one.js"));');
fs.writeFileSync('esm.mjs', `import { readFileSync } from 'node:fs'; import one, { early } from './one.js';
export const value = await Promise.resolve([typeof readFileSync, one.other, early, import.meta.url.endsWith('/esm.mjs')]);`);
console.log(require('pkg'), require('./data'), require('./one'), require.main === module);
try { require('./missing'); } catch (e) { console.log(e.code); }
import('./esm.mjs').then((m) => console.log(m.value)).then(() => import('./none.mjs')).catch((e) => console.log(e.code));
