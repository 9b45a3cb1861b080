const assert = require('node:assert/strict');

const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.round((values.length - 1) * share)];

/** Milliseconds that `work` took, and what it gave. */
async function timed(work) {
  const startedAt = performance.now();
  const answer = await work();
  return { amount: performance.now() - startedAt, answer };
}

/** The mean time of `count` calls in a row, for work too short to time alone. */
async function timedEach(count, work) {
  const { amount, answer } = await timed(async () => {
    for (let call = 1; call < count; call++) await work();
    return work();
  });
  return { amount: amount / count, answer };
}

/**
 * Runs both sides in turn, changing who goes first, after one round that does not count. Each gives
 * `{ amount, answer }`, and their answers must be the same.
 */
async function compare({ work, goal, rounds = 15, unit = 'ms', ours, peer }) {
  const amounts = { ours: [], peer: [] };
  for (let round = 0; round <= rounds; round++) {
    const results = {};
    for (const side of round % 2 ? ['ours', 'peer'] : ['peer', 'ours'])
      results[side] = await { ours, peer }[side](round);
    assert.notEqual(results.ours.answer, undefined, `${work}: no answer`);
    assert.deepEqual(results.ours.answer, results.peer.answer, `${work}: the answers differ`);
    if (round > 0) for (const side of ['ours', 'peer']) amounts[side].push(results[side].amount);
  }
  const [our, their] = [quantile(amounts.ours, 0.5), quantile(amounts.peer, 0.5)];
  const ratios = amounts.ours.map((amount, index) => amount / amounts.peer[index]);
  const spread = [0.25, 0.75].map((share) => quantile(ratios, share).toFixed(2)).join('–');
  const shown = (amount) => `${Number(amount.toPrecision(3))} ${unit}`;
  const ratio = our / their;
  console.log(
    `| ${[work, shown(our), shown(their), ratio.toFixed(2), spread, `≤ ${goal}`, ratio <= goal ? 'yes' : '**no**'].join(' | ')} |`,
  );
  if (ratio > goal) process.exitCode = 1;
}

module.exports = { compare, timed, timedEach };
