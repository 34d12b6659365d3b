// Results, as Markdown tables.

/** To three significant digits. */
export function figure(value) {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export const atLeast = (least) => ({ text: `≥ ${least}`, isMet: (ratio) => ratio >= least });
export const atMost = (most) => ({ text: `≤ ${most}`, isMet: (ratio) => ratio <= most });

export const COMPARISON_HEAD = ['Work', 'Ours', 'Beside', 'Theirs', 'Ratio', 'Goal', 'Reached'];

/** A row of the main table. Without a goal it only reports. */
export function comparison({ work, ours, beside, theirs, unit, ratio = ours / theirs, goal }) {
  const verdict = goal ? [goal.text, goal.isMet(ratio) ? 'yes' : '**no**'] : ['', ''];
  const amount = (value) => `${figure(value)} ${unit}`;
  return [work, amount(ours), beside, amount(theirs), figure(ratio), ...verdict];
}

/** Columns of figures go to the right. */
export function printTable(title, [head, ...rows]) {
  const isFigures = (i) => rows.every((row) => /^([\d.,]+( \S+){0,2})?$/.test(row[i]));
  const rule = `|${head.map((_, i) => (isFigures(i) ? '--:' : '---')).join('|')}|`;
  const line = (row) => `| ${row.join(' | ')} |`;
  console.log(['', `## ${title}`, '', line(head), rule, ...rows.map(line)].join('\n'));
}
