// The parts of the page that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";

import { formatJob, parseJob } from "../../web/page/json.js";
import { Network } from "../../web/page/network/model.js";
import { CheapestPaths } from "../../web/page/network/paths.js";

/** @import { Switch } from "../../web/page/network/model.js" */

let seed = 1;
/** @param {number} limit */
const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;

/** Costs are in tenths. @param {Switch[]} path @param {Switch} target @param {number} cost
 * @returns {{ids: string, cost: number}[]} */
function allPaths(path, target, cost) {
  const last = path[path.length - 1];
  if (last === target) return [{ ids: path.map(({ id }) => id).join(), cost }];
  return [...last.neighbours]
    .filter(([next]) => !path.includes(next))
    .flatMap(([next, step]) => allPaths([...path, next], target, cost + Math.round(10 * step)));
}

test("a pair's paths are all the cheapest ones, each once", () => {
  for (let round = 0; round < 300; round++) {
    const nodes = Array.from({ length: 7 }, (_, id) => ({ id }));
    const links = Array.from({ length: 4 + below(14) }, () => ({
      source: below(7),
      target: below(7),
      cost: (1 + below(3)) / 10,
    }));
    const [source, target] = new Network({ nodes, links }).switches;
    const all = allPaths([source], target, 0);
    const least = Math.min(...all.map(({ cost }) => cost));
    const paths = new CheapestPaths(source, target);
    const found = Array.from({ length: paths.count }, (_, index) => paths.path(index));
    assert.deepEqual(
      found.map((path) => path.map(({ id }) => id).join()).sort(),
      all.flatMap(({ ids, cost }) => (cost === least ? ids : [])).sort(),
    );
  }
});

test("a job keeps the order of its selectors, and its files' text", () => {
  const text = String.raw`{"switches":{"*":{},"7":{},"3":{}},"files":{"a":"{\"1\":2,\"\\u00003\":4}"}}`;
  assert.equal(formatJob(parseJob(text)).replace(/\s/g, ""), text);
});

test("a job keeps its long integers, and cannot have a key twice", () => {
  const text =
    '{"defines":{"KEY":9007199254740993},"paths":[[-1152921504606846977,0.1,"9007199254740993"]]}';
  assert.equal(formatJob(parseJob(text)).replace(/\s/g, ""), text);
  assert.throws(() => parseJob('{"gap":1,"a":{"gap":2},\n"gap":0}'), /"gap" twice.*line 2/);
  const file = '"\n'.repeat(4e6);
  assert.equal(parseJob(JSON.stringify({ files: { file } })).files?.file, file);
});
